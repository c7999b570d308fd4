// The operations that declare nothing.
#include "machine.hpp"

namespace trace {
namespace {

std::string name_of(ecs::ErrorKind kind) {
  using enum ecs::ErrorKind;
  static const std::map<ecs::ErrorKind, std::string> names{
      {destroyed, "destroyed"},         {already_has, "already-has"},      {missing, "missing"},
      {duplicate_key, "duplicate-key"}, {not_single, "not-single"},        {already_retained, "already-retained"},
      {not_retained, "not-retained"},   {still_retained, "still-retained"}};
  return names.contains(kind) ? names.at(kind) : "other";
}

}  // namespace

Words split(const std::string& text, const std::string& separator) {
  Words words;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = text.find(separator, start)) != std::string::npos; start = end + separator.size())
    words.push_back(text.substr(start, end - start));
  words.push_back(text.substr(start));
  return words;
}

Machine::Machine() {
  context_
      .on_destroying(
          [this](Entity dying) { print("destroying " + std::to_string(dying.creation_index()) + components(dying)); })
      .detach();
  context_.on_destroyed([this](Entity dead) { print("destroyed " + std::to_string(dead.creation_index())); }).detach();
}

Words Machine::perform(const std::string& line) {
  const Words halves = split(line, " : ");
  const Words words = split(halves[0], " ");
  try {
    if (!declare(words, halves.size() > 1 ? split(halves[1], " ; ") : Words())) run(words);
  } catch (const ecs::Error& error) {
    print("error " + name_of(error.kind()));
  }
  return std::exchange(output_, {});
}

void Machine::run(const Words& words) {
  try {
    if (!change_entity(words) && !change_context(words) && !query(words))
      throw std::runtime_error("no operation " + words[0]);
  } catch (const ecs::Error& error) {
    print("error " + name_of(error.kind()));
  }
}

Entity Machine::entity(const std::string& name) const {
  if (name == "$") return current_;
  return name == "@" ? last_created_ : named_.at(std::stoul(name));
}

std::string Machine::components(Entity entity) {
  std::string text;
  Context::for_each_type([&]<class C>() {
    if (entity.has<C>())
      text += std::string{' ', letters[Context::index_of<C>()], '='} + std::to_string(value_of(entity.get<C>()));
  });
  return text;
}

bool Machine::change_entity(const Words& words) {
  const std::string& verb = words[0];
  if (verb == "add" || verb == "replace" || verb == "inc" || verb == "remove" || verb == "flag") {
    const Entity target = entity(words.at(1));
    const int value = verb == "remove" ? 0 : std::stoi(words.at(3));
    with_component(words.at(2).at(0), [&]<class C>() {
      if (verb == "remove") {
        target.remove<C>();
      } else if constexpr (ecs::Flag<C>) {
        target.set<C>(value != 0);
      } else if (verb == "inc") {
        target.patch<C>(
            [&](C& component) { component.value = static_cast<int>(std::int64_t{component.value} + value); });
      } else {
        verb == "add" ? target.add(C{value}) : target.replace(C{value});
      }
    });
  } else if (verb == "strip") {
    entity(words.at(1)).remove_all();
  } else if (verb == "destroy") {
    entity(words.at(1)).destroy();
  } else if (verb == "retain") {
    entity(words.at(1)).retain(words.at(2));
  } else if (verb == "release") {
    entity(words.at(1)).release(words.at(2));
  } else {
    return false;
  }
  return true;
}

bool Machine::change_context(const Words& words) {
  static const std::map<std::string, void (ecs::System::*)()> phases{{"initialize", &ecs::System::initialize},
                                                                     {"execute", &ecs::System::execute},
                                                                     {"cleanup", &ecs::System::cleanup},
                                                                     {"teardown", &ecs::System::teardown}};
  static const std::map<std::string, std::function<void()> Switchable::*> switches{
      {"activate", &Switchable::activate}, {"deactivate", &Switchable::deactivate}, {"clear", &Switchable::clear}};
  const std::string& verb = words[0];
  if (verb == "create") {
    last_created_ = context_.create();
    named_.resize(std::max<std::size_t>(named_.size(), last_created_.creation_index() + 1));
    named_[last_created_.creation_index()] = last_created_;
    print("created " + std::to_string(last_created_.creation_index()));
  } else if (verb == "destroyall") {
    context_.destroy_all();
  } else if (verb == "reset") {
    context_.reset();
  } else if (verb == "run") {
    (systems_.at(words.at(1))->*phases.at(words.at(2)))();
  } else if (switches.contains(verb)) {
    (switches_.at(words.at(1)).*switches.at(verb))();
  } else {
    return false;
  }
  return true;
}

bool Machine::query(const Words& words) {
  const std::string& verb = words[0];
  const auto group = [&] {
    return groups_
        .at(static_cast<std::size_t>(
            std::ranges::find(groups_, words.at(1), [](const auto& named) { return named.first; }) - groups_.begin()))
        .second;
  };
  if (verb == "get") {
    with_component(words.at(2).at(0),
                   [&]<class C>() { print("value " + std::to_string(value_of(entity(words[1]).get<C>()))); });
  } else if (verb == "show") {
    const Entity shown = entity(words.at(1));
    const std::string name = std::to_string(std::ranges::find(named_, shown) - named_.begin());
    print("entity " + name + (shown.alive() ? " alive" + components(shown) : " destroyed"));
  } else if (verb == "stats") {
    print("retained " + std::to_string(context_.retained_count()) + " alive" + ids(context_.entities()));
  } else if (verb == "members") {
    print("members" + ids(group()));
  } else if (verb == "single") {
    const Entity only = group().single();
    print("single " + (only ? std::to_string(only.creation_index()) : "none"));
  } else if (verb == "collected") {
    print("collected" + ids(collectors_.at(words.at(1))->to_vector()));
  } else if (verb == "lookup") {
    print("found" + ids(indices_.at(words.at(1))(std::stoi(words.at(2)))));
  } else {
    return false;
  }
  return true;
}

}  // namespace trace
