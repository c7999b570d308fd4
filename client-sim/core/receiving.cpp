#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "client-sim/core/binding.hpp"
#include "client-sim/core/session.hpp"
#include "protocol/base/text.hpp"

namespace tickflock {
namespace {

/// How long an entity that left one chunk is kept while it may be on its way in another.
constexpr Tick departure_seconds = 2;
/// After a resume the whole view is sent again, which on a slow link takes a while.
constexpr Tick resending_seconds = 20;

}  // namespace

void Client::Session::fail(Reason reason, std::string text) {
  if (!failure_) failure_ = Goodbye{reason, std::move(text)};
}

void Client::Session::receive(Bytes bytes, Time arrival) {
  if (failure_) return;
  stats.bytes_received += bytes.size();
  ++stats.packets_received;
  const auto* packet = protocol::verified<wire::ServerPacket>(bytes);
  if (packet == nullptr) {
    fail(Reason::bad_message, "the server sent a packet that is not a ServerPacket");
    return;
  }
  if (const wire::Goodbye* last = packet->goodbye()) {
    failure_ =
        Goodbye{static_cast<Reason>(last->reason()),
                protocol::printable(protocol::text_of(last->text()), protocol::max_reason_bytes), last->resumable()};
    return;
  }
  if (!channel_->heard()) stats.round_trip = arrival - channel_->join_sent;
  const auto place = channel_->receive(*packet, arrival);
  if (!place) return;
  if (packet->round_trip() != 0) stats.round_trip = std::chrono::milliseconds(packet->round_trip() - 1);

  while (!failure_) {
    const auto message = channel_->incoming.next_message();
    if (channel_->incoming.overflowed()) fail(Reason::bad_message, "the server sent a message that is too long");
    if (!message) break;
    read_message(*message, arrival);
  }
  if (failure_ || !channel_->welcomed) return;
  read_state(*packet, *place, arrival);
  confirm_commands(packet->last_command(), arrival);
  if (!failure_) compare();
  if (channel_->ack_is_urgent()) send_acks(arrival);
}

void Client::Session::read_message(Bytes bytes, Time arrival) {
  const auto* message = protocol::verified<wire::ServerMessage>(bytes);
  if (message == nullptr || channel_->welcomed == (message->welcome() != nullptr)) {
    fail(Reason::bad_message, "the server sent a message that is damaged or out of place");
  } else if (message->welcome() != nullptr) {
    read_welcome(*message->welcome(), arrival);
  } else if (message->symbols() != nullptr) {
    for (const flatbuffers::String* symbol : *message->symbols()) {
      if (!decoder_.add_symbol(symbol->string_view()))
        fail(Reason::bad_message, "the server sent too many symbols, or one too long");
    }
  } else if (const wire::Refusal* refusal = message->refusal()) {
    ++last_notice_;
    refused.emit(refusal->command(),
                 protocol::printable(protocol::text_of(refusal->reason()), protocol::max_reason_bytes));
  } else if (message->event() != nullptr) {
    ++last_notice_;
    read_event(*message->event());
  }
}

void Client::Session::read_welcome(const wire::Welcome& message, Time arrival) {
  if (message.version() < protocol::oldest_version || message.version() > protocol::version) {
    fail(Reason::version, fmt::format("the server chose protocol version {}, and this client speaks {}",
                                      message.version(), protocol::version));
    return;
  }
  if (message.player() == 0 || message.tick_rate() == 0 || !std::isfinite(message.world_size()) ||
      message.world_size() <= 0) {
    fail(Reason::bad_message, "the server's welcome has no player, tick rate or world");
    return;
  }
  if (welcome.player == 0 || message.epoch() != welcome.epoch) {
    std::string problem;
    std::optional<Schema> schema = detail::parse_schema(protocol::bytes_of(message.schema()), problem);
    std::vector<detail::Binding> bindings;
    if (schema && options.schema != nullptr) problem = client::bind(*options.schema, *schema, bindings);
    if (!problem.empty()) {
      fail(Reason::other_game, "cannot play on " + endpoint_.address + ": " + protocol::printable(problem));
      return;
    }
    decoder_.clear();
    data.schema = std::move(schema);  // the bindings point into memory that moves with it
    data.bindings = std::move(bindings);
  }
  stats.reconnects += welcome.player != 0 ? 1 : 0;
  welcome = {
      message.player(),     protocol::printable(protocol::text_of(message.room()), protocol::max_room_name_bytes),
      message.epoch(),      message.tick_rate(),
      message.world_size(), message.max_view()};
  decoder_.restart(message.tick(), resending_seconds * welcome.tick_rate);
  data.clock.restart(welcome.tick_rate);
  channel_->welcomed = true;
  last_notice_ = message.last_notice();
  max_message_bytes_ = message.max_message_bytes();
  updates_before_channel_ = data.updates;
  checksum_.reset();
  streamed_ = 0;
  leave_streamed_ = false;
  view_due_ = options.view.has_value();  // it may have moved since the join was sent
  trying_since_.reset();
  failed_dials_ = 0;
  // A server that was killed may have lost commands that it had confirmed.
  stats.commands_lost += stats.last_applied - std::clamp(message.last_command(), counted_as_lost_, stats.last_applied);
  counted_as_lost_ = stats.last_applied;
  confirm_commands(message.last_command(), arrival);
  if (state != State::leaving) set_state(State::playing);
}

void Client::Session::read_event(const wire::Record& event) {
  const Bytes table = protocol::bytes_of(event.bytes());
  for (std::size_t own = 0; own < data.bindings.size(); ++own) {
    const Type* theirs = data.bindings[own].type;
    if (theirs == nullptr || data.schema->index_of(*theirs) != event.type()) continue;
    const Type& type = options.schema->types()[own];
    if (!detail::verify_table(type, table)) {
      fail(Reason::bad_message, "the server sent a damaged " + type.name);
    } else if (const auto handlers = events.find(&type); handlers != events.end()) {
      handlers->second.emit(table);
    }
  }
}

// State from before the newest tick is passed over, so the replica's time only ever moves forwards.
void Client::Session::read_state(const wire::ServerPacket& packet, unsigned place, Time arrival) {
  const Tick tick = protocol::expand(packet.tick(), data.tick);
  if (tick < data.tick || packet.needs_stream() > channel_->incoming.consumed()) return;
  if (tick > data.tick) {
    data.tick = tick;
    data.clock.observe(tick, channel_->last_gap(), arrival);
    data.whole = false;
    channel_->begin_tick();
    checksum_.reset();
  }
  if (options.decode && !decoder_.apply(protocol::bytes_of(packet.state()))) {
    fail(Reason::bad_message, "the server sent state that does not fit the replica");
    return;
  }
  data.whole = channel_->mark_applied(place, packet.parts());
  if (const wire::Checksum* sum = packet.checksum()) {
    checksum_ = {protocol::from_wire(*sum->view()), {sum->sum(), sum->entities()}, sum->last_notice(), sum->updates()};
  }
  decoder_.remove_departed(departure_seconds * welcome.tick_rate);
}

void Client::Session::confirm_commands(std::uint64_t last, Time arrival) {
  while (!commands_.empty() && commands_.front().number <= last) {
    const Duration latency = arrival - commands_.front().sent.value_or(arrival);
    stats.last_applied = commands_.front().number;
    commands_.pop_front();
    leave_deadline_ = {};  // a leave waits for as long as commands are being applied
    streamed_ -= std::min<std::size_t>(streamed_, 1);
    applied.emit(stats.last_applied, latency);
  }
}

void Client::Session::compare() {
  if (!wants_check_ || !checksum_ || !data.whole || last_notice_ < checksum_->last_notice) return;
  const ServerChecksum theirs = *std::exchange(checksum_, std::nullopt);
  const detail::Checksum own = data.checksum(theirs.view);
  wants_check_ = false;
  channel_->hurry();
  checked.emit({data.tick, own == theirs.value, own.entities, theirs.value.entities,
                data.updates - updates_before_channel_, theirs.updates});
}

}  // namespace tickflock
