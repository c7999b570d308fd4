#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <tickflock/ecs/component.hpp>
#include <tickflock/ecs/system.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace tickflock::ecs {

/// The time that a system has spent in each phase while timing was on.
struct SystemTiming {
  std::chrono::nanoseconds initialize{}, execute{}, cleanup{}, teardown{};
  std::uint64_t executions = 0;
};

/// A named list of systems and features. Every phase runs them in the order added, depth first.
class Feature : public System {
 public:
  struct Child {
    std::string name;
    std::unique_ptr<System> system;
    /// The same object as `system` if that is a feature, otherwise null.
    Feature* feature = nullptr;
    SystemTiming timing;
  };

  explicit Feature(std::string name);
  ~Feature() override;

  /// Constructs a system, named after its type, or a feature.
  template <class S, class... Args>
  S& add(Args&&... args) {
    auto system = std::make_unique<S>(std::forward<Args>(args)...);
    S& result = *system;
    if constexpr (std::is_base_of_v<Feature, S>) {
      add(result.name(), std::move(system));
    } else {
      constexpr std::string_view name = detail::type_name<S>();
      add(std::string(name.substr(0, name.find('<'))), std::move(system));
    }
    return result;
  }

  void add(std::string name, std::unique_ptr<System> system);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<Child>& children() const { return children_; }

  /// Measures every system below this feature, or stops. While it is off no clock is read.
  void set_timing(bool on);

  void initialize() override;
  void execute() override;
  void cleanup() override;
  void teardown() override;
  void activate() override;
  void deactivate() override;
  void clear() override;

 private:
  void run(void (System::*phase)(), std::chrono::nanoseconds SystemTiming::* spent = nullptr);

  std::string name_;
  std::vector<Child> children_;
  bool timing_ = false;
};

}  // namespace tickflock::ecs
