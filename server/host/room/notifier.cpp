#include "server/host/room/notifier.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/host/room/projection.hpp"

namespace tickflock::host {
namespace {

bool is_among(const detail::Recipients& to, const Session& session) {
  if (!to.viewers.is_everyone() && !to.sight.viewer(session.player).is_among(to.viewers)) return false;
  return !to.point || to.sight.view_of(session.player).value_or(session.view).contains((*to.point)[0], (*to.point)[1]);
}

}  // namespace

// A notice cannot be dropped, so a client that does not take them loses its session.
void Notifier::notify(Session& session, Bytes message) {
  if (session.notices.bytes() + message.size() > settings_.max_queued_bytes) {
    roster_.end(session, Refusal::queued_bytes,
                {Reason::too_slow,
                 fmt::format("more than {} bytes of events were waiting for the client", settings_.max_queued_bytes)});
  }
  if (!session.ending) session.notices.add(message);
  ++roster_.revision;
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

std::size_t Notifier::announce(std::string_view text) {
  std::size_t told = 0;
  for (Session* session : roster_.listed()) told += announce_to(*session, text) ? 1 : 0;
  return told;
}

bool Notifier::announce_to(Session& session, std::string_view text) {
  if (!session.peer || session.version < 2) return false;
  protocol::StreamSender& stream = session.peer->outgoing();
  if (stream.end() - stream.acknowledged() >= settings_.max_queued_bytes) return false;
  builder_.Clear();
  const auto said = builder_.CreateString(detail::clip(text, protocol::max_reason_bytes));
  wire::ServerMessageBuilder message(builder_);
  message.add_announcement(said);
  stream.push(protocol::finish(builder_, message.Finish()));
  return true;
}

void Notifier::send_event(const detail::Recipients& to, std::size_t type, Bytes table) {
  const auto write = [&](flatbuffers::FlatBufferBuilder& builder, Tick tick, PlayerId by) {
    builder.Clear();
    const auto event = protocol::put_record(builder, type, table);
    return protocol::finish(builder, wire::CreateServerMessage(builder, 0, event, 0, 0, 0, tick, by));
  };
  const Type& event = schema_.types()[type];
  const Bytes message = write(builder_, tick_, to.cause);
  if (message.size() > max_event_bytes()) {
    if (std::ranges::count(dropped_types_, &event) == 0) dropped_types_.push_back(&event);
    return;
  }
  Bytes old_message;
  const auto send_to = [&](Session& session) {
    const bool is_behind = session.peer == nullptr || session.notices.bytes() > protocol::stream_window_bytes;
    const bool would_be_stale = to.cause != 0 && is_behind;
    if (would_be_stale || !can_read(session.version, event) || !is_among(to, session)) return;
    if (session.version == 1 && old_message.empty()) old_message = write(old_builder_, 0, 0);
    const Bytes own = session.version == 1 ? old_message : message;
    notify(session, own);
    if (session.peer && session.peer->profile() != nullptr)
      session.peer->profile()->note_event(tick_, type, table, own.size());
  };
  if (to.viewers.is_everyone() || !to.viewers.groups().empty()) {
    for (auto& [id, session] : roster_.sessions()) send_to(session);
    return;
  }
  for (const PlayerId player : to.viewers.players()) {
    if (Session* session = roster_.find(player)) send_to(*session);
  }
}

}  // namespace tickflock::host
