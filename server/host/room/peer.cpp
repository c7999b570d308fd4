#include "server/host/room/peer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <tickflock/detail/send_schedule.hpp>

#include "protocol/base/assert.hpp"
#include "protocol/wire/line_format.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;
using protocol::max_packet_bytes;

// The most that FlatBuffers adds around a packet's bytes: always, for the optional fields, and for a checksum.
constexpr std::size_t header_bytes = 52;
constexpr std::size_t extras_bytes = 80;
constexpr std::size_t checksum_bytes = 80;
/// And for a report on inputs, with the table around a slice of predicted state.
constexpr std::size_t real_time_bytes = 64;
/// And for what blocks rely on, on a connection that follows lines; and for a pause.
constexpr std::size_t lines_bytes = 8;
static_assert(replication::BlockWriter::max_block_bytes + protocol::max_handle_bytes <=
              max_packet_bytes - header_bytes - extras_bytes - lines_bytes);

/// Two are left, for a checksum and for the wait for large blocks.
constexpr std::uint16_t max_parts = std::numeric_limits<std::uint16_t>::max() - 2;
constexpr std::size_t max_padding_bytes = 96;
constexpr std::size_t max_symbols_per_message = 256;
constexpr std::size_t max_missing_per_tick = 4 * protocol::max_missing_per_packet;
/// Above this, the stream's repeats get packets of their own. Otherwise they only ride in others.
constexpr double noticeable_loss = 0.001;
constexpr auto probe_interval = 100ms;
constexpr auto round_trip_interval = 2s;

}  // namespace

Peer::Peer(Shared& shared, std::unique_ptr<Transport> transport, PlayerId player, std::uint16_t version,
           const Rect& view, Time now)
    : shared_(shared),
      replicator_(shared.replicators.for_version(version)),
      doorbell_(transport->doorbell()),
      version_(version),
      interest_(replicator_, player, view, outgoing_),
      transport_(std::move(transport)),
      budget_(shared.settings.max_bytes_per_second, shared.first_sequence, now),
      incoming_(shared.settings.max_message_bytes),
      path_(shared.first_sequence),
      player_(player),
      next_sequence_(shared.first_sequence),
      last_heard_(now),
      round_trip_told_(now - round_trip_interval),
      follows_lines_(replicator_.sends_lines()) {}

void Peer::receive(Desk& desk, Tick next, Time now) {
  while (problem_.empty()) {
    const auto packet = transport_->receive();
    if (!packet) return;
    rest_until_ = {};
    for (Traffic* traffic : {&traffic_, &desk.traffic}) {
      traffic->bytes_received += packet->bytes.size();
      ++traffic->packets_received;
    }
    const auto* root = protocol::verified<wire::ClientPacket>(packet->bytes);
    if (root == nullptr) {
      problem_ = "a packet was not a valid ClientPacket";
      return;
    }
    read(*root, packet->arrival);
    if (root->inputs() == nullptr || version_ < 2 || shared_.schema.layout().inputs.empty()) continue;
    predicts_ = root->predicts();
    if (!inputs_) inputs_ = std::make_unique<InputBuffer>(shared_.schema, shared_.settings);
    problem_ = inputs_->receive(*root, packet->arrival, next, now);
  }
}

void Peer::read(const wire::ClientPacket& packet, Time arrival) {
  last_heard_ = std::max(last_heard_, arrival);
  const std::uint64_t ack = protocol::expand(packet.ack(), next_sequence_);
  if (packet.received() != 0 && ack < next_sequence_ && ack > newest_ack_) {
    newest_ack_ = ack;
    interest_.acknowledge(ack, packet.applied());
    budget_.acknowledged(ack, packet.received(), std::chrono::milliseconds(packet.ack_delay()), arrival);
    const bool skips_packets = follows_lines_ && (packet.applied() & 1U) == 0;
    const bool could_apply = outgoing_.acknowledged() >= needs_stream_ && !skips_packets;
    path_.acknowledged(ack, packet.applied(), packet.received(), could_apply, arrival);
    if (ack >= last_command_sequence_) last_command_sequence_ = 0;
  }
  outgoing_.acknowledge(packet.stream_ack(), 0, arrival);
  if (packet.stream() != nullptr) {
    incoming_.receive(packet.stream_offset(), protocol::bytes_of(packet.stream()));
    stream_ack_due_ = true;
  }
  wants_checksum_ = packet.wants_checksum();
  if (const auto* missing = packet.missing(); missing != nullptr && version_ >= 2) {
    for (std::size_t at = 0; at < missing->size() && missing_.size() < max_missing_per_tick; ++at)
      missing_.push_back(protocol::unaligned_item(*missing, at));
  }
}

bool Peer::lost(Time now) const { return transport_->closed() || now - last_heard_ > protocol::connection_timeout; }

void Peer::push_prerequisite(Bytes message) {
  outgoing_.push(message);
  needs_stream_ = outgoing_.end();
}

void Peer::push_new_symbols() {
  const protocol::TextPool& texts = replicator_.texts();
  while (symbols_told_ < texts.symbols().size()) {
    flatbuffers::FlatBufferBuilder& builder = desk_->builder;
    builder.Clear();
    std::vector<flatbuffers::Offset<flatbuffers::String>> symbols;
    for (; symbols_told_ < texts.symbols().size() && symbols.size() < max_symbols_per_message; ++symbols_told_) {
      symbols.push_back(builder.CreateString(texts.text(texts.symbols()[symbols_told_])));
    }
    push_prerequisite(protocol::finish(builder, wire::CreateServerMessageDirect(builder, 0, 0, &symbols)));
  }
}

// Those that are still there need no answer, since their chunks are on their way. The others wait for room in the
// stream, which large blocks may keep full.
void Peer::answer_missing(Tick tick) {
  std::erase_if(missing_, [&](std::uint64_t id) { return interest_.holds({id}); });
  if (missing_.empty() || !outgoing_.has_room()) return;
  flatbuffers::FlatBufferBuilder& builder = desk_->builder;
  builder.Clear();
  const auto gone = wire::CreateGoneDirect(builder, tick, &missing_);
  outgoing_.push(protocol::finish(builder, wire::CreateServerMessage(builder, 0, 0, 0, 0, gone)));
  missing_.clear();
}

void Peer::prepare_real_time() {
  input_report_due_ = true;
  replication::PredictedIndex* index = replicator_.predicted();
  predicted_ = predicts_ && may_predict_ && index != nullptr
                   ? index->write(player_, replicator_.round(), desk_->predicted)
                   : Bytes();
  predicted_taken_ = 0;
}

bool Peer::has_news() const {
  return !interest_.complete() || interest_.needs_stream() != 0 || outgoing_.has_segment() || stream_ack_due_ ||
         last_command_sequence_ != 0 || input_report_due_ || (repeats_stream() && budget_.loss() > noticeable_loss);
}

// A client draws along its lines for only so long without a packet. A heartbeat also shows it the loss of the packet
// before, which nothing else would repeat.
Tick Peer::heartbeat_tick() const {
  if (!interest_.is_in_motion() && interest_.relied_on() == 0) return std::numeric_limits<Tick>::max();
  const RoomSettings& settings = shared_.settings;
  const Tick latest =
      last_sent_tick_ + protocol::ticks_in(to_seconds(protocol::heartbeat_interval), settings.tick_rate);
  return std::max(last_sent_tick_ + 1,
                  detail::SendSchedule(settings.tick_rate, settings.send_rate).at_or_before(latest));
}

bool Peer::is_heartbeat_due(Tick tick, Time now) const {
  return now - last_sent_ >= protocol::keep_alive_interval || tick >= heartbeat_tick() ||
         tells_of_pause() != told_paused_;
}

void Peer::come_to_rest() {
  const bool awaits_client = outgoing_.queued_bytes() != 0 || last_command_sequence_ != 0;
  const bool owes_client =
      incoming_.has_unread() || !missing_.empty() || wants_checksum_ || stream_ack_due_ || throttled_ || inputs_;
  if (awaits_client || owes_client || shared_.paused || told_paused_ || !interest_.come_to_rest()) return;
  rest_until_ = std::min<Time>(last_sent_ + protocol::keep_alive_interval, last_heard_ + protocol::connection_timeout);
  rest_until_tick_ = heartbeat_tick();
}

bool Peer::refill_budget(Time now) {
  budget_.refill(now, shared_.send_interval);
  return !budget_.stalled(now) && budget_.has_credit();
}

void Peer::move_view(Time now) {
  if (refill_budget(now)) interest_.grant_request();
}

bool Peer::repeats_stream() const { return version_ >= 2 && outgoing_.could_repeat() && behind_ == 0; }

void Peer::send(Desk& desk, Tick tick, std::uint64_t last_command, const std::optional<ChecksumReport>& checksum,
                Time now) {
  desk_ = &desk;
  rest_until_ = {};
  if (last_command != last_command_) {
    last_command_ = last_command;
    last_command_sequence_ = next_sequence_;
  }
  stream_ack_due_ = stream_ack_due_ || incoming_.consumed() != stream_ack_told_;
  if (inputs_) prepare_real_time();
  push_new_symbols();
  if (!missing_.empty()) answer_missing(tick);
  outgoing_.rewind_if_stalled(now, (budget_.round_trip() * 5 / 4) + 80ms);

  const bool stalled = budget_.stalled(now);
  if (!refill_budget(now)) {
    throttled_ = true;
    if (input_report_due_ && !stalled) send_without_state(tick, now);
    if (now - last_sent_ >= (stalled ? probe_interval : protocol::keep_alive_interval))
      send_packet({.tick = tick}, now);
  } else {
    interest_.begin_tick(tick, throttled_, replicator_.encoder(desk.helper));
    throttled_ = false;
    if (has_news() || checksum || is_heartbeat_due(tick, now)) send_tick(tick, checksum, now);
  }
  behind_ = throttled_ ? static_cast<std::uint8_t>(std::min(behind_ + 1, 255)) : 0;
  if (throttled_ && !stalled) {
    budget_.note_shortage();
    ++traffic_.throttled_ticks;
    ++desk_->traffic.throttled_ticks;
  }
  come_to_rest();
}

std::size_t Peer::overhead(bool with_extras, bool is_real_time) const {
  return header_bytes + (follows_lines_ || tells_of_pause() ? lines_bytes : 0) + (with_extras ? extras_bytes : 0) +
         (is_real_time ? real_time_bytes : 0);
}

bool Peer::needs_extras() const {
  return input_report_due_ || has_predicted() || tells_behind() || tells_of_pause() || outgoing_.has_segment() ||
         outgoing_.is_repeating() || stream_ack_due_ || last_command_sequence_ != 0 ||
         outgoing_.acknowledged() < needs_stream_;
}

Peer::Contents Peer::begin_packet(Tick tick) {
  const std::size_t size = std::min(predicted_.size() - predicted_taken_, path_.packet_bytes() - overhead(true, true));
  const std::size_t offset = std::exchange(predicted_taken_, predicted_taken_ + size);
  return {.tick = tick, .predicted = predicted_.subspan(offset, size), .predicted_offset = offset};
}

// A client needs these to keep time and to check its prediction, however little of the rest it can be sent.
void Peer::send_without_state(Tick tick, Time now) {
  do {
    budget_.grant(overhead(false, true));
    send_packet(begin_packet(tick), now);
  } while (has_predicted());
}

Peer::Contents Peer::fill_packet(Tick tick, std::span<std::uint8_t> buffer, Time now) {
  const std::size_t taken = overhead(needs_extras(), input_report_due_ || has_predicted());
  const std::size_t room = path_.packet_bytes() - taken;
  // Events and state take turns, so that neither starves the other.
  const bool client_can_read_state = outgoing_.acknowledged() >= needs_stream_;
  const bool is_states_turn =
      stream_had_turn_ && interest_.has_more() && client_can_read_state && !outgoing_.is_repeating();
  Contents contents = begin_packet(tick);
  if (contents.size() == room) return contents;
  if (!is_states_turn) contents.segment = outgoing_.next_segment(room - contents.size(), now);
  stream_had_turn_ = !contents.segment.bytes.empty();
  contents.state = buffer.first(interest_.write(buffer.first(room - contents.size()), next_sequence_));
  // On a narrow path, a block that fits no small packet still goes whole.
  if (contents.size() == 0 && interest_.has_more())
    contents.state = buffer.first(interest_.write(buffer.first(max_packet_bytes - taken), next_sequence_, 1));
  return contents;
}

void Peer::send_tick(Tick tick, const std::optional<ChecksumReport>& checksum, Time now) {
  const auto has_more = [&] { return interest_.has_more() || outgoing_.has_segment(); };
  std::array<std::uint8_t, max_packet_bytes> buffer;
  std::uint16_t parts = 1;
  const std::uint64_t first_sequence = next_sequence_;

  if (repeats_stream()) outgoing_.allow_repeat();
  // Every packet but the last.
  Contents packet = fill_packet(tick, buffer, now);
  for (; has_predicted() ||
         (has_more() && budget_.has_credit(packet.size() - packet.predicted.size()) && parts < max_parts);
       ++parts) {
    send_packet(packet, now);
    packet = fill_packet(tick, buffer, now);
  }
  throttled_ = has_more();

  // Large blocks are part of the tick. Only its last packet waits for them, so that one has no state.
  if (interest_.complete() && interest_.needs_stream() != 0) {
    if (packet.size() != 0) {
      send_packet(std::exchange(packet, {.tick = tick}), now);
      ++parts;
    }
    packet.needs_stream = interest_.needs_stream();
  }

  // A checksum is of a whole tick, and gets a packet of its own if the last one is too full.
  if (checksum && checksum->view == interest_.view() && interest_.complete()) {
    const auto fits = [&] {
      return packet.size() + checksum_bytes + overhead(true, inputs_ != nullptr) <= path_.packet_bytes();
    };
    if (!fits() && !throttled_) {
      send_packet(std::exchange(packet, {.tick = tick}), now);
      ++parts;
    }
    if (fits()) packet.checksum = &*checksum;
  }
  if (checksum) wants_checksum_ = false;

  packet.ends_tick = true;
  if (interest_.complete()) packet.parts = parts;
  send_packet(packet, now);
  const bool can_be_read_at_once = outgoing_.acknowledged() >= needs_stream_ && interest_.needs_stream() == 0;
  if (follows_lines_ && packet.parts != 0 && can_be_read_at_once)
    interest_.end_whole_tick(first_sequence, next_sequence_ - 1);
}

// A packet with no blocks relies on a tick too, if it says that its own is whole.
flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> Peer::put_state(const Contents& contents) const {
  const std::uint64_t relied_on = interest_.relied_on();
  const bool says_what_it_relies_on =
      follows_lines_ && (!contents.state.empty() || (contents.parts != 0 && relied_on != 0));
  if (!says_what_it_relies_on) return protocol::put(desk_->builder, contents.state);
  // One that is further back stands for a later one, which the client can only lack more.
  const auto distance =
      static_cast<std::uint16_t>(relied_on != 0 ? std::min<std::uint64_t>(next_sequence_ - relied_on, 0xFFFF) : 0);
  std::uint8_t* bytes = nullptr;
  const auto state = desk_->builder.CreateUninitializedVector(protocol::reliance_bytes + contents.state.size(), &bytes);
  std::memcpy(bytes, &distance, protocol::reliance_bytes);
  std::ranges::copy(contents.state, bytes + protocol::reliance_bytes);
  return state;
}

void Peer::send_profiled(Bytes packet, const Contents& contents) {
  const Time start = Clock::now();
  transport_->send(packet);
  profile_->in_transport += Clock::now() - start;
  profile_->bytes += packet.size();
  profile_->predicted_bytes += contents.predicted.size();
}

void Peer::send_packet(const Contents& contents, Time now) {
  flatbuffers::FlatBufferBuilder& builder = desk_->builder;
  builder.Clear();
  const auto state = put_state(contents);
  const auto stream = protocol::put(builder, contents.segment.bytes);
  flatbuffers::Offset<wire::Checksum> checksum;
  if (contents.checksum != nullptr) {
    const ChecksumReport& own = *contents.checksum;
    const wire::Rect view = protocol::to_wire(own.view);
    checksum =
        wire::CreateChecksum(builder, &view, own.value.sum, own.value.entities, own.last_notice, interest_.updates());
  }
  flatbuffers::Offset<wire::PredictedSlice> predicted;
  if (!contents.predicted.empty()) {
    predicted = wire::CreatePredictedSlice(builder, static_cast<std::uint16_t>(predicted_.size()),
                                           static_cast<std::uint16_t>(contents.predicted_offset),
                                           protocol::put(builder, contents.predicted));
    budget_.grant(contents.predicted.size());
  }
  const bool has_room = builder.GetSize() + overhead(true, input_report_due_) <= max_packet_bytes;

  // Widest first, so that nothing needs padding.
  wire::ServerPacketBuilder packet(builder);
  if (last_command_sequence_ != 0) packet.add_last_command(last_command_);
  if (const std::uint64_t needed = std::max(needs_stream_, contents.needs_stream); outgoing_.acknowledged() < needed)
    packet.add_needs_stream(needed);
  const bool acknowledges_stream = std::exchange(stream_ack_due_, false);
  if (acknowledges_stream) packet.add_stream_ack(stream_ack_told_ = incoming_.consumed());
  if (std::exchange(input_report_due_, false)) {
    const wire::InputReport report = inputs_->report();
    packet.add_input_report(&report);
  }
  packet.add_stream_offset(contents.segment.offset);
  packet.add_sequence(static_cast<std::uint32_t>(next_sequence_++));
  packet.add_tick(static_cast<std::uint32_t>(contents.tick));
  packet.add_state(state);
  packet.add_stream(stream);
  packet.add_checksum(checksum);
  packet.add_predicted(predicted);
  packet.add_parts(contents.parts);
  if (acknowledges_stream && version_ >= 2) packet.add_stream_held(static_cast<std::uint16_t>(incoming_.held()));
  if (has_room && newest_ack_ != 0 && now - round_trip_told_ >= round_trip_interval) {
    packet.add_round_trip(static_cast<std::uint16_t>(to_milliseconds(budget_.round_trip()) + 1.5));
    round_trip_told_ = now;
  }
  if (tells_behind()) packet.add_behind(behind_);
  packet.add_paused(told_paused_ = tells_of_pause());
  Bytes bytes = protocol::finish(builder, packet.Finish());

  if (!contents.ends_tick && bytes.size() + max_padding_bytes >= max_packet_bytes &&
      transport_->likes_equal_packets()) {
    desk_->padded.assign(bytes.begin(), bytes.end());
    desk_->padded.resize(max_packet_bytes);
    bytes = desk_->padded;
  }
  TICKFLOCK_ASSERT(bytes.size() <= max_packet_bytes);
  profile_ != nullptr ? send_profiled(bytes, contents) : transport_->send(bytes);
  path_.sent(next_sequence_ - 1, bytes.size());
  budget_.sent(bytes.size(), contents.size() != 0, now);
  last_sent_ = now;
  last_sent_tick_ = contents.tick;
  for (Traffic* traffic : {&traffic_, &desk_->traffic}) {
    traffic->bytes_sent += bytes.size();
    ++traffic->packets_sent;
  }
}

}  // namespace tickflock::host
