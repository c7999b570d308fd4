#pragma once

#include <tickflock/detail/any_world.hpp>

#include "server/host/room/roster.hpp"

namespace tickflock::host {

/// Turns events and refusals into notices for the sessions that they are meant for.
class Notifier final : public detail::Outbox {
 public:
  Notifier(const Schema& schema, Roster& roster, const RoomSettings& settings, Counters& counters)
      : schema_(schema), roster_(roster), settings_(settings), counters_(counters) {}

  void send_event(std::optional<PlayerId> player, std::size_t type, Bytes table) override;
  void refuse(const Sender& sender, std::string_view reason) override;
  void refuse_for_entity_limit(const Sender& sender) override;
  void send_refusal(const Sender& sender, Refusal refusal, std::string_view reason);

 private:
  void notify(Session& session, Bytes message);

  const Schema& schema_;
  Roster& roster_;
  const RoomSettings& settings_;
  Counters& counters_;
  flatbuffers::FlatBufferBuilder builder_;
};

}  // namespace tickflock::host
