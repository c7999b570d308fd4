#pragma once

#include <string>
#include <tickflock/detail/input_queue.hpp>
#include <tickflock/detail/record.hpp>
#include <tickflock/ecs/system.hpp>

namespace tickflock::detail {

/// Makes an Input entity for each command, input, join and leave, and destroys them in cleanup.
template <class Input>
class InputSystem final : public ecs::System {
 public:
  InputSystem(Input& input, const InputQueue& queue) : input_(input), queue_(queue) {}

  void execute() override {
    for (const InputQueue::Entry& entry : queue_.entries()) {
      const auto entity = input_.create(entry.sender);
      if (entry.kind == InputQueue::Kind::left) entity.add(PlayerLeft{});
      if constexpr (Input::template knows<Seen>) {
        if (entry.kind == InputQueue::Kind::sampled) entity.add(Seen{entry.seen});
      }
      for (const InputQueue::Part& part : queue_.parts(entry)) {
        const Bytes bytes = queue_.bytes(part);
        if (entry.kind == InputQueue::Kind::joined) {
          entity.replace(PlayerJoined{std::string(bytes.begin(), bytes.end())});
        } else {
          add_component(entity, part.type, bytes);
        }
      }
    }
  }

  void cleanup() override {
    for (const auto entity : input_.entities()) entity.destroy();
  }

 private:
  static void add_component(typename Input::Entity entity, std::size_t type, Bytes table) {
    Input::for_each_type([&]<class C>() {
      if constexpr (Declared<C>) {
        if (Reflect<C>::index == type) entity.replace(read_record<C>(table));
      }
    });
  }

  Input& input_;
  const InputQueue& queue_;
};

}  // namespace tickflock::detail
