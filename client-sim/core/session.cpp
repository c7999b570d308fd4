#include "client-sim/core/session.hpp"

#include <algorithm>
#include <cmath>

#include "client-sim/core/binding.hpp"
#include "protocol/base/assert.hpp"
#include "protocol/base/secure_random.hpp"
#include "protocol/base/text.hpp"
#include "protocol/wire/pairs.hpp"

namespace tickflock::client {
namespace {

using namespace std::chrono_literals;
using std::to_string;

constexpr auto join_interval = 200ms;
/// Between two questions about missing entities, which keeps them to 4 kB a second unless the answers remove some.
constexpr auto question_interval = 125ms;
constexpr auto leave_timeout = 3s;
/// For this long after its newest tick, entities are drawn along their lines. It outlasts one lost heartbeat.
constexpr double unconfirmed_seconds = 0.5;

/// Takes the number in front of a packet's blocks off them, and says whether the client has the tick that it names.
bool has_what_is_relied_on(const Channel& channel, unsigned place, Bytes& blocks) {
  const auto distance = static_cast<std::int64_t>(protocol::BitReader(blocks).get(8 * protocol::reliance_bytes));
  blocks = blocks.subspan(std::min(blocks.size(), protocol::reliance_bytes));
  return distance == 0 || channel.window.since_whole(place) <= distance;
}

}  // namespace

Session::Session(Endpoint endpoint, ClientOptions client_options)
    : options(std::move(client_options)),
      dialer_(std::move(endpoint), options.seed ? *options.seed : protocol::secure_random()),
      holder_(protocol::secure_random()) {
  data.own_schema = options.schema;
  protocol::secure_random(ticket_.secret);
}

std::string Session::start() {
  if (options.token.size() > protocol::max_token_bytes) {
    return "the token has " + to_string(options.token.size()) + " bytes, and at most " +
           to_string(protocol::max_token_bytes) + " fit a join";
  }
  if (std::string problem = check_lobby_request(options); !problem.empty()) return problem;
  if (!options.room.empty()) dialer_.endpoint.room = options.room;
  const std::string& room = dialer_.endpoint.room;
  if (!room.empty() && !protocol::is_room_name(room)) return std::string(protocol::room_name_rule);
  if (std::string problem = options.view ? set_view(*options.view) : ""; !problem.empty()) return problem;
  if (options.session.empty()) return {};
  state = State::resuming;
  return import_session(options.session, ticket_, commands);
}

std::string Session::join_anew() {
  if (state != State::closed) return "cannot join anew while the session goes on; leave() first";
  ticket_ = {};
  options.session.clear();
  has_sent_join_ = false;
  protocol::secure_random(ticket_.secret);
  welcome = {};
  commands = {};
  dialer_.start_afresh();
  set_state(State::joining);
  return {};
}

std::string Session::why_not_send() const {
  if (state == State::leaving) return "cannot send a command: the client is leaving";
  if (state == State::closed) return "cannot send a command: the client is closed";
  if (commands.size() < Client::max_pending_commands) return {};
  return "cannot send a command: " + to_string(commands.size()) + " are waiting; check how many are pending first";
}

std::string Session::set_view(const Rect& view) {
  if (!view.valid()) return "a view must be finite, with min no more than max";
  if (Channel* channel = dialer_.channel(); channel != nullptr && options.view != view)
    channel->has_newest_view = false;
  options.view = view;
  return {};
}

std::string Session::set_input(const Type& type, std::span<const detail::Value> values) {
  has_inputs = true;
  return inputs.set(type, values);
}

void Session::check() {
  checker_.request();
  if (Channel* channel = dialer_.channel()) channel->hurry();
}

void Session::leave() {
  if (state == State::closed || state == State::leaving) return;
  leave_deadline_.reset();
  set_state(State::leaving);
}

void Session::stop_reading() {
  notices_.clear();
  if (state != State::closed) fail(Reason::left, "you closed the connection");
}

void Session::close() {
  notices_.clear();
  if (state != State::closed) hang_up({Reason::left, "you closed the connection"}, {});
}

void Session::reconnect(Endpoint endpoint) {
  dialer_.endpoint = std::move(endpoint);
  if (!options.room.empty()) dialer_.endpoint.room = options.room;
  if (dialer_.channel() != nullptr && !failure_)
    failure_ = Goodbye{Reason::unreachable, "changing to " + dialer_.endpoint.address, true};
}

std::vector<std::uint8_t> Session::exported() const {
  // Until its own welcome, a client that resumes cannot know which numbers its commands will have. So it
  // hands on what it was given.
  return welcome.player != 0 ? export_session(ticket_, commands) : options.session;
}

Client::Stats Session::stats() const {
  Client::Stats all = traffic_;
  all.updates = data.updates;
  all.commands_sent = commands.last_queued();
  all.last_applied = commands.last_applied();
  all.commands_lost = commands.lost();
  all.inputs_due = inputs.due();
  all.inputs_missed = inputs.missed();
  return all;
}

void Session::set_state(State next) {
  if (std::exchange(state, next) != next) state_changed.emit(next);
}

void Session::fail(Reason reason, std::string text) {
  if (!failure_) failure_ = Goodbye{reason, std::move(text)};
}

// ---- Connecting and sending

void Session::update(Time now) {
  if (state == State::closed) return;
  if (has_notices) hand_on_ready_notices(now);
  keep_connected(now);
  if (Channel* channel = dialer_.channel(); channel != nullptr && channel->heard()) send_what_is_due(*channel, now);
  if (has_scene) updated.emit(now);
}

void Session::send_what_is_due(Channel& channel, Time now) {
  if (channel.welcomed()) fill_stream(channel, now);
  if (channel.welcomed() && now >= channel.next_question) {
    channel.next_question = now + question_interval;
    std::vector<std::uint64_t> missing = decoder_.take_missing();
    notices_.add_missing(missing, now);
    traffic_.bytes_sent += channel.ask(builder_, missing, checker_.wanted(), now);
  }
  const Duration send_interval =
      from_seconds(static_cast<double>(data.sends.interval()) / std::max(1U, welcome.tick_rate));
  channel.resend_after((traffic_.round_trip * 5 / 4) + 30ms + send_interval, now);
  const bool has_new_input = has_inputs && channel.welcomed() && inputs.sample(now, traffic_.round_trip);
  if (has_new_input || channel.has_news(now)) send_packets(channel, now, has_new_input);
}

void Session::keep_connected(Time now) {
  if (state == State::leaving) {
    if (!leave_deadline_) leave_deadline_ = now + leave_timeout;
    const bool server_knows_nothing = !has_joined() && !has_sent_join_;
    if (server_knows_nothing && commands.size() == 0) return hang_up({Reason::left, "you left"}, now);
    if (now > *leave_deadline_) return hang_up({Reason::left, "you left, but the server did not confirm it"}, now);
  }
  if (dialer_.is_due(now)) {
    ++ticket_.attempt;
    room_list = {};
    dialer_.dial(now, [this](Bytes bytes, Time arrival) { receive(bytes, arrival); });
  }
  Channel* channel = dialer_.channel();
  if (channel == nullptr) return;

  const Connection::Status& status = channel->connection->update(now);
  if (status.open) channel->note_open(now);
  if (status.failure && !failure_) failure_ = status.failure;
  if (const char* overdue = channel->overdue(now); overdue != nullptr && !failure_)
    failure_ = Goodbye{Reason::unreachable, overdue, true};
  const bool would_leak_token = status.open && !status.trusted && !options.token.empty() && !has_joined();
  if (would_leak_token) {
    fail(Reason::untrusted,
         dialer_.endpoint.address + " is not verified, so it was sent no token; give its fingerprint or its CA");
  }
  if (failure_) return hang_up(Goodbye(*failure_), now);
  if (status.open && !channel->heard() && now - channel->join_sent() >= join_interval) {
    if (channel->join.empty()) std::ranges::copy(write_join(), std::back_inserter(channel->join));
    has_sent_join_ = true;
    traffic_.bytes_sent += channel->send_join(builder_, now);
  }
}

void Session::hang_up(const Goodbye& why, Time now) {
  failure_.reset();
  // To follow the game to another room is a join, even for a client that never resumes.
  if (why.reason == Reason::moved) is_following_ = true;
  Duration patience = has_joined() ? options.resume_timeout : options.join_timeout;
  if (is_following_) patience = std::max(patience, options.join_timeout);
  goodbye = dialer_.hang_up(why, patience, has_joined(), now);
  if (state == State::leaving && goodbye.reason == Reason::session_gone) goodbye = {Reason::left, "you left"};
  if (!goodbye.resumable) {
    hand_on_all_notices();
    set_state(State::closed);
  } else if (state == State::playing) {
    set_state(State::resuming);
  }
}

Bytes Session::write_join() {
  const bool resume = has_joined();
  const auto text = [&](const std::string& value) { return value.empty() ? 0 : builder_.CreateString(value); };
  const wire::Rect view = protocol::to_wire(options.view.value_or(Rect()));
  builder_.Clear();
  const auto room = text(resume ? ticket_.room : dialer_.endpoint.room);
  const auto token = text(resume ? "" : options.token);
  const auto match = options.match && !resume ? write_match(builder_, *options.match) : 0;
  const auto join_options = resume ? 0 : protocol::put_pairs(builder_, options.join_options);
  const auto join = wire::CreateJoin(builder_, protocol::version, room, protocol::put(builder_, ticket_.secret), resume,
                                     token, options.view ? &view : nullptr, ticket_.last_notice, ticket_.attempt,
                                     ticket_.epoch, holder_, match, join_options, options.spectator && !resume);
  wire::ClientPacketBuilder packet(builder_);
  packet.add_join(join);
  return protocol::finish(builder_, packet.Finish());
}

void Session::fill_stream(Channel& channel, Time now) {
  protocol::StreamSender& stream = channel.outgoing;
  if (!channel.has_newest_view && options.view && stream.has_room()) {
    channel.has_newest_view = true;
    const wire::Rect view = protocol::to_wire(*options.view);
    builder_.Clear();
    stream.push(protocol::finish(builder_, wire::CreateClientMessage(builder_, 0, &view)));
  }
  if (commands.size() != 0) commands.fill(stream, builder_, *data.schema, {max_message_bytes, channel.version}, now);
  if (state == State::leaving && commands.size() == 0 && !std::exchange(channel.has_leave, true)) {
    builder_.Clear();
    stream.push(protocol::finish(builder_, wire::CreateClientMessage(builder_, 0, nullptr, true)));
  }
}

void Session::send_packets(Channel& channel, Time now, bool with_inputs) {
  const Channel::Inputs sampled =
      with_inputs ? Channel::Inputs{inputs.write(), inputs.newest(), !slice_received.empty()} : Channel::Inputs();
  traffic_.bytes_sent += channel.send(builder_, checker_.wanted(), sampled, now);
}

// ---- Receiving

void Session::receive(Bytes bytes, Time arrival) {
  if (failure_) return;
  TICKFLOCK_ASSERT(dialer_.channel() != nullptr);
  Channel& channel = *dialer_.channel();
  traffic_.bytes_received += bytes.size();
  ++traffic_.packets_received;
  const auto* packet = protocol::verified<wire::ServerPacket>(bytes);
  if (packet == nullptr) return fail(Reason::bad_message, "the server sent a damaged FlatBuffer for a packet");
  if (const wire::Goodbye* last = packet->goodbye()) {
    failure_ =
        Goodbye{static_cast<Reason>(last->reason()),
                protocol::printable(protocol::text_of(last->text()), protocol::max_reason_bytes), last->resumable()};
    return;
  }
  if (packet->rooms() != nullptr) return read_rooms(*packet->rooms());
  if (!channel.heard())
    traffic_.round_trip = std::min<Duration>(arrival - channel.join_sent(), protocol::connection_timeout);
  const auto place = channel.receive(*packet, arrival);
  if (!place) return;
  if (packet->round_trip() != 0) traffic_.round_trip = std::chrono::milliseconds(packet->round_trip() - 1);

  const std::uint64_t consumed_before = channel.incoming.consumed();
  read_messages(channel, *packet, arrival);
  if (channel.incoming.consumed() != consumed_before) {
    channel.stream_progress = arrival;
    if (channel.has_leave) leave_deadline_.reset();  // the server sends the last notices before its goodbye
  }
  if (failure_ || !channel.welcomed()) return;
  if (*place == 0) is_paused = packet->paused();
  read_state(channel, *packet, *place, arrival);
  if (packet->input_report() != nullptr) inputs.take_report(*packet->input_report(), arrival);
  // The server repeats this in every tick until it hears back.
  if (channel.is_calm && packet->last_command() != 0) channel.hurry();
  confirm_commands(packet->last_command(), arrival);
  if (const auto result = failure_ ? std::nullopt : checker_.compare(ticket_.last_notice)) {
    channel.hurry();
    checked.emit(*result);
  }
  if (channel.ack_is_urgent()) send_packets(channel, arrival);
}

void Session::read_rooms(const wire::RoomList& part) {
  const bool has_asked = options.match && options.match->kind == Matchmaking::Kind::list;
  if (!has_asked) return fail(Reason::bad_message, "the server sent a list of rooms that was not asked for");
  if (room_list.add(part)) fail(Reason::left, "the rooms are listed");
}

void Session::read_messages(Channel& channel, const wire::ServerPacket& packet, Time arrival) {
  while (!failure_) {
    const auto bytes = channel.incoming.next_message();
    if (channel.incoming.overflowed()) fail(Reason::bad_message, "the server sent a message that is too long");
    if (!bytes) return;
    const auto* message = protocol::verified<wire::ServerMessage>(*bytes);
    const bool welcome_is_due = !channel.welcomed();
    if (message == nullptr || welcome_is_due != (message->welcome() != nullptr))
      return fail(Reason::bad_message, "the server sent a message that is damaged or out of place");
    if (message->block() != nullptr && !welcome_is_due) {
      read_large_block(channel, *message->block(), packet, arrival);
    } else {
      read_message(channel, *message, arrival);
    }
    hand_on_ready_notices(arrival);
  }
}

void Session::read_message(Channel& channel, const wire::ServerMessage& message, Time arrival) {
  if (message.welcome() != nullptr) {
    read_welcome(channel, *message.welcome(), arrival);
  } else if (message.symbols() != nullptr) {
    for (const flatbuffers::String* symbol : *message.symbols()) {
      if (!decoder_.add_symbol(symbol->string_view()))
        fail(Reason::bad_message, "the server sent too many symbols, or one too long");
    }
  } else if (const wire::Refusal* refusal = message.refusal()) {
    ++ticket_.last_notice;
    const std::string_view reason = protocol::text_of(refusal->reason());
    notices_.push({.bytes = {reason.begin(), reason.end()}, .command = commands.own_number(refusal->command())},
                  arrival);
  } else if (message.event() != nullptr) {
    ++ticket_.last_notice;
    read_event(message, arrival);
  } else if (const flatbuffers::String* text = message.announcement()) {
    announced.emit(protocol::printable(text->string_view(), protocol::max_reason_bytes));
  } else if (const wire::Gone* gone = message.gone()) {
    for (flatbuffers::uoffset_t at = 0; at < gone->ids()->size(); ++at) {
      const ecs::EntityId id{protocol::unaligned_item(*gone->ids(), at)};
      decoder_.remove_gone(id, gone->tick());
      notices_.note_gone(id, gone->tick());
    }
    channel.next_question = {};  // there may be many more, as after a move of the view
  }
}

void Session::read_welcome(Channel& channel, const wire::Welcome& message, Time arrival) {
  if (message.version() < protocol::oldest_version || message.version() > protocol::version) {
    return fail(Reason::version, "the server chose protocol version " + to_string(message.version()) +
                                     ", and this client speaks up to " + to_string(protocol::version));
  }
  if (message.version() < 2 && !has_joined() && needs_lobby(options))
    return fail(Reason::version, "the server is too old for matchmaking, join options and spectators");
  const bool has_world = std::isfinite(message.world_size()) && message.world_size() > 0;
  if (message.player() == 0 || message.tick_rate() == 0 || !has_world)
    return fail(Reason::bad_message, "the server's welcome has no player, tick rate or world");
  const bool is_same_world = welcome.player == message.player() && message.epoch() == welcome.epoch;
  if (const std::string problem = is_same_world ? "" : adopt_schema(protocol::bytes_of(message.schema()));
      !problem.empty())
    return fail(Reason::other_game, "cannot play on " + dialer_.endpoint.address + ": " + protocol::printable(problem));

  traffic_.reconnects += welcome.player != 0 ? 1 : 0;
  welcome = {
      message.player(),     protocol::printable(protocol::text_of(message.room()), protocol::max_room_name_bytes),
      message.epoch(),      message.tick_rate(),
      message.world_size(), message.max_view()};
  max_message_bytes = message.max_message_bytes();
  channel.version = message.version();
  ticket_ = {ticket_.secret,        welcome.room,    welcome.player, welcome.epoch,
             message.last_notice(), ticket_.attempt, data.schema};
  dialer_.start_afresh();
  is_following_ = false;
  decoder_.restart(message.tick(), welcome.tick_rate, message.send_rate(), channel.version);
  data.tick_arrival = arrival;
  inputs.restart();
  checker_.begin_connection();
  commands.restart(message.last_command());
  welcomed.emit();
  confirm_commands(message.last_command(), arrival);
  if (state != State::leaving) set_state(State::playing);
}

std::string Session::adopt_schema(Bytes bytes) {
  std::string problem;
  std::optional<Schema> parsed = detail::parse_schema(bytes, problem);
  if (!parsed) return problem;
  auto schema = std::make_shared<const Schema>(std::move(*parsed));
  std::vector<detail::Binding> bindings;
  if (options.schema != nullptr) problem = client::bind(*options.schema, *schema, bindings);
  if (!problem.empty()) return problem;
  hand_on_all_notices();
  decoder_.clear();
  data.schema = std::move(schema);
  data.bindings = std::move(bindings);
  return {};
}

void Session::read_event(const wire::ServerMessage& message, Time arrival) {
  const wire::Record& event = *message.event();
  const std::vector<Type>& types = data.schema->types();
  if (event.type() >= types.size() || types[event.type()].role != Role::event)
    return fail(Reason::bad_message, "the server sent an event that is not in its schema");
  const Type& type = types[event.type()];
  const Bytes table = protocol::bytes_of(event.bytes());
  if (!detail::verify_table(type, table))
    return fail(Reason::bad_message, "the server sent a damaged " + protocol::printable(type.name));
  // A client that keeps no replica has nothing to wait for.
  notices_.push({&type, {table.begin(), table.end()}, options.decode ? message.tick() : 0, message.cause()}, arrival);
}

void Session::hand_on(const Notice& notice) const {
  if (notice.type != nullptr) return event_received.emit(notice);
  const std::string reason(notice.bytes.begin(), notice.bytes.end());
  refused.emit(notice.command, reason);
}

void Session::hand_on_ready_notices(Time now) {
  while (const std::optional<Notice> notice = notices_.take_ready(now)) hand_on(*notice);
  has_notices = !notices_.empty();
}

void Session::hand_on_all_notices() {
  while (const std::optional<Notice> notice = notices_.take()) hand_on(*notice);
}

void Session::advance_to(Channel& channel, Tick tick, const wire::ServerPacket& packet, Time arrival) {
  if (tick <= data.tick) return;
  data.begin_tick(tick, channel.window.last_gap(), packet.behind(), arrival);
  channel.window.begin_tick();
  checker_.begin_tick();
}

bool Session::apply_state(Bytes blocks, Tick tick) {
  if (!options.decode || decoder_.apply(blocks, tick)) return true;
  fail(Reason::bad_message, std::string("the server sent ") + decoder_.problem());
  return false;
}

// It may be of an earlier tick than the replica's, but no packet has had anything newer of its chunk.
void Session::read_large_block(Channel& channel, const wire::LargeBlock& block, const wire::ServerPacket& packet,
                               Time arrival) {
  const Tick tick = protocol::expand(static_cast<std::uint32_t>(block.tick()), data.tick);
  advance_to(channel, std::max(tick, protocol::expand(packet.tick(), data.tick)), packet, arrival);
  apply_state(protocol::bytes_of(block.state()), tick);
}

// State from before the newest tick is passed over, so the replica's time only ever moves forwards.
void Session::read_state(Channel& channel, const wire::ServerPacket& packet, unsigned place, Time arrival) {
  const Tick tick = protocol::expand(packet.tick(), data.tick);
  if (tick < data.tick || packet.needs_stream() > channel.incoming.consumed()) return;
  Bytes blocks = protocol::bytes_of(packet.state());
  const bool follows_lines = data.lines.components() != 0;
  const bool can_apply = !follows_lines || has_what_is_relied_on(channel, place, blocks);
  const bool has_missed_nothing = data.whole && channel.window.since_whole(place) == 1 && packet.behind() == 0;
  if (follows_lines && has_missed_nothing && options.decode) decoder_.follow_lines_until(tick);
  advance_to(channel, tick, packet, arrival);
  if (can_apply && !apply_state(blocks, tick)) return;
  if (can_apply) channel.window.mark_applied(place, packet.parts());
  data.whole = channel.window.settle_tick();
  if (follows_lines) {
    data.horizon = tick + (packet.paused() ? 0 : protocol::ticks_in(unconfirmed_seconds, data.tick_rate));
    if (data.whole) decoder_.follow_lines();
    channel.is_calm = data.whole;
    // The server may be taking what is missing for granted.
    if (!can_apply || (place == 0 && channel.window.last_gap() != 0)) channel.hurry();
  }
  if (packet.checksum() != nullptr) checker_.take(*packet.checksum());
  if (packet.predicted() != nullptr) slice_received.emit(tick, *packet.predicted());
  // After this tick's spawns and before its removals, so that an event's handler finds the entities of both.
  hand_on_ready_notices(arrival);
  decoder_.remove_departed();
}

void Session::confirm_commands(std::uint64_t last, Time arrival) {
  while (const auto command = commands.take_applied(last, arrival)) {
    leave_deadline_.reset();  // a leave waits for as long as commands are being applied
    applied.emit(command->number, command->latency);
  }
}

}  // namespace tickflock::client
