#include <tickflock/ecs/error.hpp>
#include <tickflock/ecs/feature.hpp>

namespace tickflock::ecs {

// Last first, because a system may refer to one added before it.
Feature::Feature(std::string name) : name_(std::move(name)) {}

Feature::~Feature() {
  while (!children_.empty()) children_.pop_back();
}

void Feature::add(std::string name, std::unique_ptr<System> system) {
  if (!system)
    throw Error(ErrorKind::bad_argument, "cannot add " + name + " to " + name_ + ": it is null; pass a system");
  auto* feature = dynamic_cast<Feature*>(system.get());
  if (feature != nullptr && timing_) feature->set_timing(true);
  children_.push_back({std::move(name), std::move(system), feature, {}});
}

void Feature::set_timing(bool on) {
  timing_ = on;
  for (const Child& child : children_) {
    if (child.feature != nullptr) child.feature->set_timing(on);
  }
}

void Feature::run(void (System::*phase)(), std::chrono::nanoseconds SystemTiming::* spent) {
  // NOLINTNEXTLINE(modernize-loop-convert): a system may add another
  for (std::size_t at = 0; at < children_.size(); ++at) {
    System& system = *children_[at].system;
    if (!timing_ || spent == nullptr) {
      (system.*phase)();
      continue;
    }
    const auto start = std::chrono::steady_clock::now();
    (system.*phase)();
    SystemTiming& timing = children_[at].timing;
    timing.*spent += std::chrono::steady_clock::now() - start;
    if (spent == &SystemTiming::execute) ++timing.executions;
  }
}

void Feature::initialize() { run(&System::initialize, &SystemTiming::initialize); }
void Feature::execute() { run(&System::execute, &SystemTiming::execute); }
void Feature::cleanup() { run(&System::cleanup, &SystemTiming::cleanup); }
void Feature::teardown() { run(&System::teardown, &SystemTiming::teardown); }
void Feature::activate() { run(&System::activate); }
void Feature::deactivate() { run(&System::deactivate); }
void Feature::clear() { run(&System::clear); }

}  // namespace tickflock::ecs
