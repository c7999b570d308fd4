#include "server/host/room/input_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/host/room/projection.hpp"
#include "server/sim/sampled_input.hpp"

namespace tickflock::host {
namespace {

using Kind = detail::InputQueue::Kind;

/// A client that was quiet may send this many seconds' worth of commands at once.
constexpr double command_burst_seconds = 0.25;

}  // namespace

void InputReader::add_joined(const Session& session, std::uint64_t party, const SessionPolicy& policy) {
  detail::InputQueue::Entry& entry = inputs_.add(Kind::joined, {session.player, ++last_arrival, 0});
  entry.number = party;
  entry.code = session.is_spectator() ? 1 : 0;
  inputs_.add_text(session.account, 0);
  if (!session.introduction) return;
  if (policy.claims) {
    for (const auto& [name, value] : session.introduction->claims) {
      inputs_.add_text(name);
      inputs_.add_text(value);
    }
  }
  if (const Type* options = detail::options_type(schema_, Role::join_options))
    inputs_.add_part(schema_.index_of(*options), session.introduction->options);
}

void InputReader::add_link_changes(Session& session) {
  const auto tell = [&](bool dropped) {
    if (std::exchange(session.told_dropped, dropped) != dropped)
      inputs_.add(dropped ? Kind::dropped : Kind::resumed, {session.player, ++last_arrival, 0});
  };
  if (session.ending) return;
  if (std::exchange(session.reconnected, false)) tell(true);
  tell(session.peer == nullptr);
}

void InputReader::add_round_trips(Tick tick) {
  for (const auto& [player, session] : roster_.sessions()) {
    if (!session.peer || (tick + player) % settings_.tick_rate != 0 || !session.peer->has_measured()) continue;
    inputs_.add(Kind::round_trip, {player, ++last_arrival, 0}).number =
        static_cast<std::uint64_t>(std::llround(to_milliseconds(session.peer->budget().round_trip())));
  }
}

void InputReader::add_job_ended(const detail::PendingJob& job, const JobEnded& end, const detail::JobResult* result) {
  detail::InputQueue::Entry& entry = inputs_.add(Kind::job_ended, {job.player, ++last_arrival, 0});
  entry.number = end.id;
  entry.code = static_cast<std::uint8_t>(end.outcome);
  inputs_.add_part(job.type, job.request);
  if (result != nullptr) inputs_.add_part(result->type, result->table);
  if (!end.error.empty()) inputs_.add_text(end.error);
}

void InputReader::add_left(PlayerId player) { inputs_.add(Kind::left, {player, ++last_arrival, 0}); }

void InputReader::add_sampled(Tick tick, Time now) {
  if (schema_.layout().inputs.empty()) return;
  const protocol::Input idle = protocol::idle_input(tick, protocol::idle_words(schema_));
  for_each_session(roster_.listed(), [&](const Session& session) {
    InputBuffer* buffer = session.peer ? session.peer->inputs() : nullptr;
    const protocol::Input input =
        buffer != nullptr ? buffer->take(tick, now, session.peer->budget().round_trip(), input_counts_) : idle;
    if (session.is_spectator()) return;
    sim::queue_input(schema_, {session.player, ++last_arrival, 0}, session.is_dismissed() ? idle : input, inputs_);
  });
}

bool InputReader::may_read(const Session& session) const {
  // Refusals that pile up hold back the commands that cause them.
  const bool notices_pile_up = session.notices.bytes() >= settings_.max_queued_bytes / 4;
  return !session.ending && !session.leaving && session.command_credit >= 1 && !notices_pile_up;
}

// What is left unread stays unacknowledged, so the client keeps it and slows down.
void InputReader::read_messages(Session& session) {
  const double per_tick = settings_.max_commands_per_second / settings_.tick_rate;
  const double burst = std::max({1.0, per_tick, settings_.max_commands_per_second * command_burst_seconds});
  session.command_credit = std::min(session.command_credit + per_tick, burst);
  session.is_settled = session.command_credit == burst && !session.leaving && !session.peer->incoming().has_unread();
  protocol::StreamReceiver& stream = session.peer->incoming();
  while (may_read(session)) {
    const auto bytes = stream.next_message();
    if (stream.overflowed()) {
      roster_.end(
          session, Refusal::message_size,
          {Reason::bad_message, fmt::format("a message was longer than {} bytes", settings_.max_message_bytes)});
    }
    if (!bytes) return;
    session.command_credit -= 1;
    read_message(session, *bytes);
  }
  if (!session.ending && !session.leaving && stream.has_unread()) counters_.count(Refusal::command_rate);
}

void InputReader::read_message(Session& session, Bytes bytes) {
  const auto* message = protocol::verified<wire::ClientMessage>(bytes);
  if (message == nullptr || (message->view() != nullptr && !protocol::from_wire(*message->view()).valid())) {
    roster_.end(session, Refusal::bad_message, {Reason::bad_message, "a message was not a valid ClientMessage"});
    return;
  }
  if (message->command() != nullptr) read_command(session, *message->command());
  if (message->view() != nullptr) {
    session.view = protocol::from_wire(*message->view()).capped(settings_.max_view);
    session.peer->interest().request_view(session.view);
  }
  if (!message->leave()) return;
  session.leaving = {session.notices.last(), std::nullopt};
  session.login.reset();
  ++roster_.revision;
}

void InputReader::read_command(Session& session, const wire::Command& command) {
  if (command.number() <= session.last_command) return;
  session.last_command = command.number();
  const Sender sender{session.player, ++last_arrival, command.number()};
  ++commands_;
  if (const std::string problem = problem_with(command, session.version); !problem.empty()) {
    notifier_.send_refusal(sender, Refusal::invalid_command, problem);
    return;
  }
  inputs_.add(Kind::command, sender);
  for (const wire::Record* record : *command.components())
    inputs_.add_part(record->type(), protocol::bytes_of(record->bytes()));
}

std::string InputReader::problem_with(const wire::Command& command, std::uint16_t version) const {
  if (!why_no_commands.empty()) return why_no_commands;
  if (command.components()->size() == 0 || command.components()->size() > detail::max_components_per_command) {
    return fmt::format("a command has 1 to {} components, in at most {} bytes", detail::max_components_per_command,
                       settings_.max_message_bytes);
  }
  const std::vector<Type>& types = schema_.types();
  std::size_t total_bytes = 0;  // records can share their bytes, so the message's size is no bound
  for (const wire::Record* record : *command.components()) {
    const Bytes table = protocol::bytes_of(record->bytes());
    total_bytes += table.size();
    if (total_bytes > settings_.max_message_bytes)
      return fmt::format("a command has at most {} bytes", settings_.max_message_bytes);
    const bool is_known = record->type() < types.size() && can_read(version, types[record->type()]);
    if (!is_known || types[record->type()].role != Role::command)
      return fmt::format("type {} is not a command", record->type());
    const Type& type = types[record->type()];
    if (table.empty() && version >= 2) {
      return fmt::format("{} is too large: a command has at most {} bytes, which --max-message-bytes sets", type.name,
                         settings_.max_message_bytes);
    }
    if (std::string problem = detail::why_unreadable(type, table, detail::LongLists::refuse); !problem.empty())
      return problem;
    if (std::string problem = detail::check_values(type, table); !problem.empty()) return problem;
  }
  return {};
}

}  // namespace tickflock::host
