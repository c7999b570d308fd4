#pragma once

#include <tickflock/detail/any_world.hpp>

#include "server/host/room/doorman.hpp"

namespace tickflock::host {

/// Turns events and refusals into notices for the sessions that they are meant for. What else the game says to its
/// players goes to the doorman.
class Notifier final : public detail::Outbox {
 public:
  Notifier(const Schema& schema, Roster& roster, Doorman& doorman, const RoomSettings& settings, Counters& counters)
      : schema_(schema), roster_(roster), doorman_(doorman), settings_(settings), counters_(counters) {}

  void send_event(const detail::Recipients& to, std::size_t type, Bytes table) override;
  void refuse(const Sender& sender, std::string_view reason) override;
  void refuse_for_entity_limit(const Sender& sender) override;
  void send_refusal(const Sender& sender, Refusal refusal, std::string_view reason);
  void kick(PlayerId player, std::string_view reason) override { doorman_.kick(player, reason); }
  void close_room(std::string_view reason) override { doorman_.close(reason); }
  void send_on(std::span<const PlayerId> players, const NextRoom& next) override { doorman_.send_on(players, next); }
  /// To those who are connected and can read it. Returns how many they are.
  std::size_t announce(std::string_view text);
  bool announce_to(Session& session, std::string_view text);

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
  Doorman& doorman_;
  const RoomSettings& settings_;
  Counters& counters_;
  flatbuffers::FlatBufferBuilder builder_;
  /// For the same event as version 1 has it.
  flatbuffers::FlatBufferBuilder old_builder_;
  Tick tick_ = 0;
  std::vector<const Type*> dropped_types_;
};

}  // namespace tickflock::host
