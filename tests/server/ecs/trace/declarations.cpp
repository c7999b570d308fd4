// The operations that declare a group, collector, index, system or feature.
#include "machine.hpp"

namespace trace {
namespace {

Context::Matcher matcher(const std::string& mask) {
  const Words parts = split(mask, "/");
  const auto indices = [&](std::size_t part) {
    std::vector<std::size_t> found;
    for (const char letter : parts.at(part)) found.push_back(letters.find(letter));
    return found;
  };
  return {indices(0), indices(1), indices(2)};
}

std::string value_text(Context::Component component) {
  std::string text;
  with_component(letters[component.index()], [&]<class C>() { text = std::to_string(value_of(*component.as<C>())); });
  return text;
}

}  // namespace

/// Adds the phases that `system` lines declare.
template <class Base>
class Machine::Scripted : public Base {
 public:
  template <class... Args>
  explicit Scripted(const Phases& phases, Args&&... args) : Base(std::forward<Args>(args)...), phases_(phases) {}

  void initialize() override { run_phase("initialize"); }
  void cleanup() override { run_phase("cleanup"); }
  void teardown() override { run_phase("teardown"); }

  void run_phase(const std::string& phase) const {
    if (phases_.contains(phase)) phases_.at(phase)();
  }

 private:
  const Phases& phases_;
};

class Machine::Reactive final : public Scripted<ecs::ReactiveSystem<Context>> {
 public:
  Reactive(Machine& machine, const Words& words, Words actions)
      : Scripted(machine.phases_[words.at(1)], machine.context_, machine.triggers(words.at(2))),
        machine_(machine),
        name_(words[1]),
        filter_(words.at(3)),
        actions_(std::move(actions)) {}

 private:
  [[nodiscard]] bool filter(Entity entity) const override {
    return filter_ == "alive" ? entity.alive() : entity.matches(matcher(filter_));
  }

  void execute(Batch batch) override {
    machine_.print("react " + name_ + ids(batch));
    machine_.act(actions_, sorted(batch));
  }

  Machine& machine_;
  std::string name_, filter_;
  Words actions_;
};

bool Machine::declare(const Words& words, const Words& actions) {
  const std::string& verb = words[0];
  if (verb == "group") {
    declare_group(words.at(1), words.at(2));
  } else if (verb == "watch") {
    watch(words.at(1));
  } else if (verb == "collector") {
    auto* made =
        (collectors_[words.at(1)] = std::make_unique<ecs::Collector<Context>>(context_, triggers(words.at(2)))).get();
    switches_[words[1]] = {[made] { made->activate(); }, [made] { made->deactivate(); }, [made] { made->clear(); }};
  } else if (verb == "index") {
    declare_index(words.at(1), words.at(2) == "primary", words.at(3));
  } else if (verb == "system") {
    declare_system(words, actions);
  } else if (verb == "reactive") {
    adopt(words.at(1), std::make_unique<Reactive>(*this, words, actions));
  } else if (verb == "feature") {
    auto feature = std::make_unique<ecs::Feature>(words.at(1));
    for (std::size_t at = 2; at < words.size(); ++at) feature->add(words[at], std::move(parentless_.at(words[at])));
    adopt(words[1], std::move(feature));
  } else {
    return false;
  }
  return true;
}

void Machine::declare_group(const std::string& name, const std::string& mask) {
  const Context::Group group = context_.group(matcher(mask));
  for (const auto& [earlier, other] : groups_) {
    if (other != group) continue;
    print("same " + earlier);
    return;
  }
  groups_.emplace_back(name, group);
  masks_[name] = mask;
  print("members" + ids(group));
}

void Machine::watch(const std::string& name) {
  const auto subject = [name](Entity changed, Context::Component component) {
    return name + " " + std::to_string(changed.creation_index()) + " " + letters[component.index()] + " " +
           value_text(component);
  };
  const auto reporter = [this, subject](const std::string& event) {
    return [this, subject, event](Entity changed, Context::Component component) {
      std::string line = event + " " + subject(changed, component) + " now ";
      with_component(letters[component.index()],
                     [&]<class C>() { line += changed.has<C>() ? std::to_string(value_of(changed.get<C>())) : "-"; });
      line += " in";
      for (const auto& [other, group] : groups_) line += group.contains(changed) ? " " + other : "";
      print(line);
    };
  };
  const Context::Group group = context_.group(matcher(masks_.at(name)));
  group.on_added(reporter("added")).detach();
  group.on_removed(reporter("removed")).detach();
  group
      .on_updated([this, subject](Entity changed, Context::Component previous, Context::Component current) {
        print("updated " + subject(changed, previous) + " " + value_text(current));
      })
      .detach();
}

void Machine::declare_index(const std::string& name, bool primary, const std::string& group) {
  const auto keep = [&](auto index, auto find) {
    indices_[name] = [index, find](int key) { return find(*index, key); };
    switches_[name] = {[index] { index->activate(); }, [index] { index->deactivate(); }, nullptr};
  };
  with_component(masks_.at(group).at(0), [&]<class C>() {
    if constexpr (ecs::Flag<C>) {
      throw std::runtime_error("a flag has no key");
    } else if (primary) {
      keep(std::make_shared<ecs::PrimaryIndex<Context, &C::value>>(context_), [](const auto& index, int key) {
        return index.find(key) ? std::vector{index.find(key)} : std::vector<Entity>();
      });
    } else {
      keep(std::make_shared<ecs::Index<Context, &C::value>>(context_),
           [](const auto& index, int key) { return sorted(index.find(key)); });
    }
  });
}

void Machine::declare_system(const Words& words, const Words& actions) {
  struct Plain final : Scripted<ecs::System> {
    using Scripted::Scripted;
    void execute() override { run_phase("execute"); }
  };
  const std::string& name = words.at(1);
  phases_[name][words.at(2)] = [this, words, actions] {
    const bool once = words.at(3) == "-";
    const std::vector<Entity> members =
        once ? std::vector{current_} : sorted(context_.group(matcher(masks_.at(words[3]))));
    print(words[2] + " " + words[1] + (once ? "" : ids(members)));
    act(actions, members);
  };
  if (!systems_.contains(name)) adopt(name, std::make_unique<Plain>(phases_[name]));
}

void Machine::adopt(const std::string& name, std::unique_ptr<ecs::System> system) {
  ecs::System* made = systems_[name] = system.get();
  parentless_[name] = std::move(system);
  switches_[name] = {[made] { made->activate(); }, [made] { made->deactivate(); }, [made] { made->clear(); }};
}

std::vector<Context::Trigger> Machine::triggers(const std::string& list) const {
  std::vector<Context::Trigger> all;
  for (const std::string& item : split(list, ",")) {
    const Words parts = split(item, ":");
    Context::Trigger& trigger = all.emplace_back(ecs::added_or_removed(matcher(masks_.at(parts[0]))));
    trigger.on_added = parts.at(1) != "removed";
    trigger.on_removed = parts[1] != "added";
  }
  return all;
}

// An action may run another system, which has a current entity of its own.
void Machine::act(const Words& actions, const std::vector<Entity>& entities) {
  const Entity outer = current_;
  for (const Entity each : entities) {
    for (const std::string& action : actions) {
      current_ = each;
      run(split(action, " "));
    }
  }
  current_ = outer;
}

}  // namespace trace
