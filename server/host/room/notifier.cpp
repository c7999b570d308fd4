#include "server/host/room/notifier.hpp"

#include <fmt/core.h>

#include "server/host/room/projection.hpp"

namespace tickflock::host {

// A notice cannot be dropped, so a client that does not take them loses its session.
void Notifier::notify(Session& session, Bytes message) {
  if (session.notices.bytes() + message.size() > settings_.max_queued_bytes ||
      message.size() > protocol::max_server_message_bytes) {
    roster_.end(session, Refusal::queued_bytes,
                {Reason::too_slow,
                 fmt::format("more than {} bytes of events were waiting for the client", settings_.max_queued_bytes)});
  }
  if (!session.ending) session.notices.add(message);
}

void Notifier::send_refusal(const Sender& sender, Refusal refusal, std::string_view reason) {
  counters_.count(refusal);
  Session* session = roster_.find(sender.player);
  if (session == nullptr) return;
  builder_.Clear();
  const auto body = wire::CreateRefusal(builder_, sender.command,
                                        builder_.CreateString(detail::clip(reason, protocol::max_reason_bytes)));
  notify(*session, protocol::finish(builder_, wire::CreateServerMessage(builder_, body)));
}

void Notifier::refuse(const Sender& sender, std::string_view reason) {
  send_refusal(sender, Refusal::game_rule, reason);
}

void Notifier::refuse_for_entity_limit(const Sender& sender) {
  send_refusal(sender, Refusal::entities,
               fmt::format("the room is at its limit of {} entities", settings_.max_entities));
}

void Notifier::send_event(std::optional<PlayerId> player, std::size_t type, Bytes table) {
  send(player, 0, type, table);
}
void Notifier::send_effect(PlayerId cause, std::size_t type, Bytes table) { send(std::nullopt, cause, type, table); }

void Notifier::send(std::optional<PlayerId> player, PlayerId cause, std::size_t type, Bytes table) {
  const auto write = [&](flatbuffers::FlatBufferBuilder& builder, Tick tick, PlayerId by) {
    builder.Clear();
    const auto event = protocol::put_record(builder, type, table);
    return protocol::finish(builder, wire::CreateServerMessage(builder, 0, event, 0, 0, 0, tick, by));
  };
  const Bytes message = write(builder_, tick_, cause);
  Bytes old_message;
  const auto send_to = [&](Session& session) {
    const bool would_be_stale = cause != 0 && session.peer == nullptr;
    if (would_be_stale || !can_read(session.version, schema_.types()[type])) return;
    if (session.version == 1 && old_message.empty()) old_message = write(old_builder_, 0, 0);
    notify(session, session.version == 1 ? old_message : message);
  };
  if (!player) {
    for (auto& [id, session] : roster_.sessions()) send_to(session);
  } else if (Session* session = roster_.find(*player)) {
    send_to(*session);
  }
}

}  // namespace tickflock::host
