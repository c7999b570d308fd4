// What a room reads from and writes to its sessions' reliable streams.
#include <fmt/core.h>

#include <algorithm>

#include "server/host/room/room.hpp"

namespace tickflock::host {
namespace {

using detail::max_components_per_command;

/// A client that was quiet may send this many seconds' worth of commands at once.
constexpr double command_burst_seconds = 0.25;

}  // namespace

// What is left unread stays unacknowledged, so the client keeps it and slows down.
void Room::read_messages(Session& session) {
  const double per_tick = settings_.max_commands_per_second / settings_.tick_rate;
  const double burst = std::max({1.0, per_tick, settings_.max_commands_per_second * command_burst_seconds});
  session.command_credit = std::min(session.command_credit + per_tick, burst);
  protocol::StreamReceiver& stream = session.peer->incoming();
  // Refusals that pile up hold back the commands that cause them.
  while (!session.ending && session.command_credit >= 1 && session.notices.bytes() < settings_.max_queued_bytes / 4) {
    const auto bytes = stream.next_message();
    if (stream.overflowed())
      end(session, Refusal::message_size, Reason::bad_message,
          fmt::format("a message was longer than {} bytes", settings_.max_message_bytes));
    if (!bytes) return;
    session.command_credit -= 1;
    const auto* message = protocol::verified<wire::ClientMessage>(*bytes);
    if (message == nullptr || (message->view() != nullptr && !protocol::from_wire(*message->view()).valid())) {
      end(session, Refusal::bad_message, Reason::bad_message, "a message was not a valid ClientMessage");
      return;
    }
    if (message->command() != nullptr) read_command(session, *message->command());
    if (message->view() != nullptr)
      session.peer->interest().request_view(protocol::from_wire(*message->view()).capped(settings_.max_view));
    if (message->leave()) {
      session.ending = Goodbye{Reason::left, "you left"};
      some_ending_ = true;
    }
  }
  if (!session.ending && stream.has_unread()) counters_.count(Refusal::command_rate);
}

void Room::read_command(Session& session, const wire::Command& command) {
  if (command.number() <= session.last_command) return;
  session.last_command = command.number();
  const Sender sender{session.player, ++last_arrival_, command.number()};
  ++commands_;

  const std::vector<Type>& types = simulation_.schema().types();
  std::string problem;
  if (command.components()->size() == 0 || command.components()->size() > max_components_per_command) {
    problem = fmt::format("a command has 1 to {} components, in at most {} bytes", max_components_per_command,
                          settings_.max_message_bytes);
  }
  std::size_t total_bytes = 0;  // records can share their bytes, so the message's size is no bound
  for (const wire::Record* record : *command.components()) {
    if (!problem.empty()) break;
    const Bytes table = protocol::bytes_of(record->bytes());
    total_bytes += table.size();
    if (total_bytes > settings_.max_message_bytes) {
      problem = fmt::format("a command has at most {} bytes", settings_.max_message_bytes);
    } else if (record->type() >= types.size() || types[record->type()].role != Role::command) {
      problem = fmt::format("type {} is not a command", record->type());
    } else if (const Type& type = types[record->type()]; !detail::verify_table(type, table)) {
      problem = fmt::format("the bytes are not a {}", type.name);
    } else {
      problem = detail::check_values(type, table);
    }
  }
  if (!problem.empty()) {
    send_refusal(sender, Refusal::invalid_command, problem);
    return;
  }
  detail::InputQueue& inputs = simulation_.stage().inputs;
  inputs.add(detail::InputQueue::Kind::command, sender);
  for (const wire::Record* record : *command.components())
    inputs.add_part(record->type(), protocol::bytes_of(record->bytes()));
}

void Room::send_welcome(Session& session) {
  builder_.Clear();
  const auto schema = protocol::put(builder_, simulation_.schema().layout().bytes);
  const auto welcome = wire::CreateWelcome(
      builder_, protocol::version, epoch_, session.player, builder_.CreateString(name()), current_tick(),
      static_cast<std::uint16_t>(settings_.tick_rate), settings_.world_size, settings_.max_view, session.last_command,
      session.notices.delivered(), schema, static_cast<std::uint32_t>(settings_.max_message_bytes));
  session.peer->push_prerequisite(protocol::finish(builder_, wire::CreateServerMessage(builder_, 0, 0, 0, welcome)));
}

// A notice cannot be dropped, so a client that does not take them loses its session.
void Room::notify(Session& session, Bytes message) {
  if (session.notices.bytes() + message.size() > settings_.max_queued_bytes ||
      message.size() > protocol::max_server_message_bytes) {
    end(session, Refusal::queued_bytes, Reason::too_slow,
        fmt::format("more than {} bytes of events were waiting for the client", settings_.max_queued_bytes));
  }
  if (!session.ending) session.notices.add(message);
}

void Room::send_refusal(const Sender& sender, Refusal refusal, std::string_view reason) {
  counters_.count(refusal);
  const auto session = sessions_.find(sender.player);
  if (session == sessions_.end()) return;
  builder_.Clear();
  const auto body = wire::CreateRefusal(builder_, sender.command,
                                        builder_.CreateString(detail::clip(reason, protocol::max_reason_bytes)));
  notify(session->second, protocol::finish(builder_, wire::CreateServerMessage(builder_, body)));
}

void Room::refuse(const Sender& sender, std::string_view reason) { send_refusal(sender, Refusal::game_rule, reason); }

void Room::refuse_for_entity_limit(const Sender& sender) {
  send_refusal(sender, Refusal::entities,
               fmt::format("the room is at its limit of {} entities", settings_.max_entities));
}

void Room::send_event(std::optional<PlayerId> player, std::size_t type, Bytes table) {
  builder_.Clear();
  const Bytes message =
      protocol::finish(builder_, wire::CreateServerMessage(builder_, 0, protocol::put_record(builder_, type, table)));
  if (!player) {
    for (auto& [id, session] : sessions_) notify(session, message);
  } else if (const auto session = sessions_.find(*player); session != sessions_.end()) {
    notify(session->second, message);
  }
}

}  // namespace tickflock::host
