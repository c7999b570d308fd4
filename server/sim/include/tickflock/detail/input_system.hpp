#pragma once

#include <string>
#include <tickflock/detail/input_queue.hpp>
#include <tickflock/detail/record.hpp>
#include <tickflock/ecs/system.hpp>

namespace tickflock::detail {

/// Makes an Input entity for each thing that the room has received, and destroys them in cleanup.
template <class Input>
class InputSystem final : public ecs::System {
 public:
  InputSystem(Input& input, const InputQueue& queue) : input_(input), queue_(queue) {}

  void execute() override {
    for (const InputQueue::Entry& entry : queue_.entries()) {
      if (entry.kind == Kind::edit) continue;
      const auto entity = input_.create(entry.sender);
      if (entry.kind != Kind::command) add_engine_component(entity, entry);
      const auto parts = queue_.parts(entry);
      const bool begins_with_account = entry.kind == Kind::joined && !parts.empty();
      for (const InputQueue::Part& part : parts.subspan(begins_with_account ? 1 : 0))
        add_component(entity, part.type, queue_.bytes(part));
    }
  }

  void cleanup() override {
    for (const auto entity : input_.entities()) entity.destroy();
  }

 private:
  using Kind = InputQueue::Kind;

  void add_engine_component(typename Input::Entity entity, const InputQueue::Entry& entry) const {
    if (entry.kind == Kind::joined) entity.add(queue_.joined(entry));
    if (entry.kind == Kind::left) entity.add(PlayerLeft{});
    if (entry.kind == Kind::dropped) entity.add(PlayerDropped{});
    if (entry.kind == Kind::resumed) entity.add(PlayerResumed{});
    if (entry.kind == Kind::round_trip) entity.add(PlayerRoundTrip{static_cast<std::uint32_t>(entry.number)});
    if constexpr (Input::template knows<Seen>) {
      if (entry.kind == Kind::sampled) entity.add(Seen{entry.seen});
    }
    if constexpr (Input::template knows<JobEnded>) {
      if (entry.kind == Kind::job_ended) entity.add(queue_.job_ended(entry));
    }
  }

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
