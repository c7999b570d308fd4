#pragma once

#include <tickflock/detail/any_world.hpp>

namespace tickflock::sim {

/// Stands in for the clients of a simulation that has none, such as a replay's. It discards all that it is told.
class Nobody final : public detail::ChangeSink, public detail::Outbox {
  detail::Word acquire(const Field& /*field*/, std::string_view /*text*/) override { return 0; }
  void set(ecs::EntityId /*id*/, const Type& /*type*/, const detail::Word* /*words*/) override {}
  void unset(ecs::EntityId /*id*/, const Type& /*type*/) override {}
  void set_owner(ecs::EntityId /*id*/, PlayerId /*owner*/) override {}
  void set_restriction(ecs::EntityId /*id*/, Audience /*audience*/) override {}
  void jump(ecs::EntityId /*id*/) override {}
  void settle(const detail::Sight& /*sight*/) override {}

  void send_event(const detail::Recipients& /*to*/, std::size_t /*type*/, Bytes /*table*/) override {}
  void refuse(const Sender& /*sender*/, std::string_view /*reason*/) override {}
  void refuse_for_entity_limit(const Sender& /*sender*/) override {}
};

}  // namespace tickflock::sim
