#pragma once

#include <tickflock/detail/any_world.hpp>

#include "server/host/room/roster.hpp"

namespace tickflock::host {

/// Turns events and refusals into notices for the sessions that they are meant for.
class Notifier final : public detail::Outbox {
 public:
  Notifier(const Schema& schema, Roster& roster, const RoomSettings& settings, Counters& counters)
      : schema_(schema), roster_(roster), settings_(settings), counters_(counters) {}

  void send_event(const detail::Recipients& to, std::size_t type, Bytes table) override;
  void refuse(const Sender& sender, std::string_view reason) override;
  void refuse_for_entity_limit(const Sender& sender) override;
  void send_refusal(const Sender& sender, Refusal refusal, std::string_view reason);

  /// Each type of which an event has been too large for any client, once.
  [[nodiscard]] const std::vector<const Type*>& dropped_types() const { return dropped_types_; }
  [[nodiscard]] std::size_t max_event_bytes() const {
    return std::min(settings_.max_queued_bytes, protocol::max_notice_bytes);
  }

  /// The tick that the next events belong to.
  void set_tick(Tick tick) { tick_ = tick; }

 private:
  void notify(Session& session, Bytes message);

  const Schema& schema_;
  Roster& roster_;
  const RoomSettings& settings_;
  Counters& counters_;
  flatbuffers::FlatBufferBuilder builder_;
  /// For the same event as version 1 has it.
  flatbuffers::FlatBufferBuilder old_builder_;
  Tick tick_ = 0;
  std::vector<const Type*> dropped_types_;
};

}  // namespace tickflock::host
