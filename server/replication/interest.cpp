// The part of an Interest that sends its chunks and takes acknowledgements.
#include "server/replication/interest.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace tickflock::replication {
namespace {

/// A block above this size that has not changed is sent again only once it is known to be lost.
constexpr std::size_t large_block_bytes = 256;
constexpr std::size_t max_packets_in_flight = 4096;
/// What is at the view's centre is sent up to this many times as often as what is at its corner.
constexpr double nearness_weight = 4;

/// Full, with no seats.
constexpr std::array<std::uint8_t, 1> drop_block{0b01};

}  // namespace

[[gnu::always_inline]] inline Bytes Interest::encode(std::uint32_t handle, std::uint32_t age) {
  Chunk& chunk = *known_[handle].chunk;
  if (known_[handle].has_secrets) {
    if (const auto secrets = disclosures_->find(handle, chunk, age)) return encoder_->block(chunk, age, *secrets);
  }
  return encoder_->block(chunk, age);
}

// A version that changed only others' secrets does not count.
bool Interest::has_changed_since_sent(std::uint32_t handle) {
  const Known& known = known_[handle];
  const std::uint32_t versions = known.chunk->version - known.sent_version;
  return versions != 0 && (!disclosures_ || !encode(handle, versions).empty());
}

// Empty if there is nothing to send for it now.
[[gnu::always_inline]] inline Bytes Interest::block_for(std::uint32_t handle) {
  Known& known = known_[handle];
  const bool is_for_stream = known.needs_stream || known.streamed != 0;
  if (known.chunk == nullptr && !is_for_stream) return drop_block;
  if (is_for_stream ||
      (known.sent_large && known.sent_sequence > newest_acknowledged_ && !has_changed_since_sent(handle))) {
    held_back_ = true;
    return {};
  }
  const Bytes block = encode(handle, known.age());
  if (block.empty()) known.baseline = known.chunk->version;
  return block;
}

void Interest::stream_large_blocks(Tick tick) {
  large_->take_arrivals([&](std::uint32_t handle) { --known_[handle].streamed; });
  large_->take_turns([&](std::uint32_t handle) {
    Known& known = known_[handle];
    const bool has_news = known.chunk != nullptr && known.chunk->lone && !known.settled();
    if (has_news) {
      offer_to_stream(handle, tick);
    } else {
      known.needs_stream = false;
    }
    return has_news;
  });
}

void Interest::offer_to_stream(std::uint32_t handle, Tick tick) {
  Known& known = known_[handle];
  // The stream may still hold this entity under an earlier handle. A packet must not overtake that.
  const bool must_queue = !known.has_baseline && !large_->is_idle();
  known.needs_stream = known.needs_stream || must_queue;
  if (known.needs_stream && !large_->has_room()) return;

  const Bytes block = encode(handle, known.age());
  known.needs_stream = must_queue || block.size() > BlockWriter::max_block_bytes;
  if (block.empty()) known.baseline = known.chunk->version;
  if (!known.needs_stream || !large_->has_room()) return;
  large_->push(handle, tick, block);
  if (split_ != nullptr) encoder_->add_to(*split_, block);
  ++known.streamed;
  known.needs_stream = known.sent_large = false;
  known.has_baseline = true;
  known.baseline = known.chunk->version;
  known.sent_sequence = next_sequence_;
}

void Interest::begin_tick(Tick tick, bool prioritise, Encoder& encoder) {
  encoder_ = &encoder;
  // Not in the middle of a tick, since this may take back what its packets rely on.
  while (sent_packets_.size() > max_packets_in_flight) acknowledge(sent_packets_.front().sequence, 0);
  if (large_) stream_large_blocks(tick);
  queue_.clear();
  next_ = 0;
  held_back_ = false;
  prioritising_ = prioritise || !backlog_.empty();
  if (prioritising_) {
    put_pending_in_backlog();
    line_up_from_backlog();
  } else {
    line_up_pending();
  }
  // If only others' secrets changed, not even an empty packet tells of it.
  while (has_more() && block_for(queue_[next_]).empty()) advance();
}

// What was sent in this tick is still pending, unless it is presumed to arrive.
bool Interest::come_to_rest() {
  const auto is_settled = [&](std::uint32_t handle) { return known_[handle].settled(); };
  const bool is_waiting = has_request() || exhausted_ || !backlog_.empty() || needs_stream() != 0;
  is_stirred_ = is_waiting || !std::ranges::all_of(queue_, is_settled);
  return !is_stirred_;
}

// With lines few chunks are pending at a time, so only those are fetched.
void Interest::prefetch() {
  constexpr std::size_t most = 32;
  for (std::size_t at = 0; !trust_ && at < std::min(known_.size(), most); ++at) fetch(&known_[at]);
  for (const ecs::detail::Bitset::Setter set : {pending_.setter(), presumed_.setter()}) {
    fetch(set.words);
    fetch(set.summary);
  }
  fetch(queue_.data());
  fetch(sent_packets_.next_place());
  fetch(sent_blocks_.next_place());
  if (trust_) trust_->prefetch();
}

void Interest::prefetch_pending() const {
  if (!trust_ || known_.empty()) return;
  protocol::for_each_bit(pending_.word(0), [&](std::uint32_t handle) { fetch(&known_[handle]); });
}

void Interest::line_up_pending() {
  pending_.for_each([&](std::uint32_t handle) {
    const Known& known = known_[handle];
    if (known.settled()) {
      pending_.reset(handle);
      return;
    }
    queue_.push_back(handle);
  });
}

void Interest::put_pending_in_backlog() {
  const double centre_x = replicator_.grid().in_cells((view_.min_x / 2) + (view_.max_x / 2));
  const double centre_y = replicator_.grid().in_cells((view_.min_y / 2) + (view_.max_y / 2));
  const double reach = (cells_.longest_side() - 1) / 2.0;
  backlog_.add_all(pending_, [&](std::uint32_t handle) {
    if (!in_world_.test(handle)) return nearness_weight;
    const Place place = places_[handle];
    const double distance = std::max(std::abs(place.x - centre_x), std::abs(place.y - centre_y));
    const double nearness = reach > distance ? 1 - (distance / reach) : 0;
    return 1 + ((nearness_weight - 1) * nearness);
  });
}

// Only a few at a time, since the budget may run out at any of them. They are pending again from here, sent or not.
// These chunks have long left the cache, so each step is taken for all of them, and their memory comes together.
void Interest::line_up_from_backlog() {
  while (!has_more() && !backlog_.empty()) {
    std::array<std::uint32_t, 8> handles{};
    std::size_t count = 0;
    for (; count < handles.size() && !backlog_.empty(); ++count) {
      handles[count] = backlog_.take();
      fetch(&known_[handles[count]]);
    }
    const auto taken = std::span(handles).first(count);
    for (const std::uint32_t handle : taken) {
      if (const Chunk* chunk = known_[handle].chunk) chunk->prefetch();
    }
    for (const std::uint32_t handle : taken) {
      if (known_[handle].settled()) continue;
      const Chunk* chunk = known_[handle].chunk;
      if (chunk != nullptr && !encoder_->prefetch(*chunk, known_[handle].age())) encoder_->prefetch_whole(*chunk);
      pending_.set(handle);
      queue_.push_back(handle);
    }
  }
}

inline void Interest::advance() {
  ++next_;
  if (prioritising_ && !has_more()) line_up_from_backlog();
}

std::size_t Interest::write(std::span<std::uint8_t> out, std::uint64_t sequence, std::size_t max_blocks) {
  std::uint8_t* next = out.data();
  const std::uint8_t* const end = out.data() + out.size();
  std::int64_t previous = -1;
  std::size_t blocks = 0;
  for (; has_more() && blocks < max_blocks; advance()) {
    const std::uint32_t handle = queue_[next_];
    const Bytes block = block_for(handle);
    if (block.empty()) continue;
    if (protocol::max_handle_bytes + block.size() > static_cast<std::size_t>(end - next)) break;
    next = protocol::put_handle(next, handle, previous);
    std::memcpy(next, block.data(), block.size());
    next += block.size();
    previous = handle;

    Known& known = known_[handle];
    if (split_ != nullptr && known.chunk != nullptr) [[unlikely]]
      encoder_->add_to(*split_, block);
    known.sent_sequence = sequence;
    known.sent_version = known.chunk != nullptr ? known.chunk->version : 0;
    known.sent_large = block.size() > large_block_bytes;
    sent_blocks_.push({handle, known.sent_version});
    if (prioritising_) backlog_.note_sent(handle);
    ++blocks;
  }
  next_sequence_ = sequence + 1;
  if (blocks != 0) sent_packets_.push({sequence, blocks});
  return static_cast<std::size_t>(next - out.data());
}

void Interest::acknowledge(std::uint64_t newest, std::uint64_t applied) {
  newest_acknowledged_ = std::max(newest_acknowledged_, newest);
  if (trust_ && !trust_->acknowledge(newest, applied)) take_back_presumed();
  for (; !sent_packets_.empty() && sent_packets_.front().sequence <= newest; sent_packets_.pop()) {
    const SentPacket packet = sent_packets_.front();
    const std::uint64_t back = newest - packet.sequence;
    if (back < 64 && ((applied >> back) & 1U) != 0) {
      for (std::size_t at = 0; at < packet.blocks; ++at) confirm(sent_blocks_[at], packet.sequence);
    } else if (presumed_count_ != 0) {
      for (std::size_t at = 0; at < packet.blocks; ++at) give_up_on(sent_blocks_[at], packet.sequence);
    }
    sent_blocks_.pop(packet.blocks);
    if (presumed_packets_ == 0) continue;
    --presumed_packets_;
    presumed_blocks_ -= packet.blocks;
  }
}

inline void Interest::confirm(const SentBlock& block, std::uint64_t sequence) {
  Known& known = known_[block.handle];
  if (sequence < known.first_sequence) return;
  if (known.chunk == nullptr) return release(block.handle);
  known.raise_baseline(block.version);
  if (!trust_) return;
  acknowledged_[block.handle] = block.version;
  // Others' secrets make versions too. So where there are any, only the last packet with this chunk may settle it.
  const bool holds_what_is_presumed = disclosures_
                                          ? sequence == known.sent_sequence
                                          : block.version == known.baseline || block.version == known.sent_version;
  if (holds_what_is_presumed) stop_presuming(block.handle);
}

// The packet may yet come, but no acknowledgement of it will count. Unless a later one has the chunk too, it would be
// presumed for ever.
void Interest::give_up_on(const SentBlock& block, std::uint64_t sequence) {
  const Known& known = known_[block.handle];
  if (known.is_presumed && known.sent_sequence == sequence) take_back(block.handle);
}

void Interest::end_whole_tick(std::uint64_t first_sequence, std::uint64_t last_sequence) {
  const bool had_blocks = !sent_packets_.empty() && sent_packets_[sent_packets_.size() - 1].sequence >= first_sequence;
  if (!trust_ || !had_blocks) return;
  if (const auto sequence = trust_->note_whole_tick(first_sequence, last_sequence)) presume_up_to(*sequence);
}

// A lone chunk's next block may go in the stream, where the client cannot skip it. So nothing is presumed of those.
void Interest::presume_up_to(std::uint64_t sequence) {
  for (; presumed_packets_ < sent_packets_.size() && sent_packets_[presumed_packets_].sequence <= sequence;
       ++presumed_packets_) {
    const SentPacket& packet = sent_packets_[presumed_packets_];
    for (std::size_t at = 0; at < packet.blocks; ++at) {
      const SentBlock& block = sent_blocks_[presumed_blocks_++];
      Known& known = known_[block.handle];
      if (packet.sequence < known.first_sequence || known.is_lone) continue;
      if (!known.is_presumed) {
        ++presumed_count_;
        // It may have passed versions that only changed others' secrets, and must not go back behind those.
        if (known.has_baseline) acknowledged_[block.handle] = known.baseline;
      }
      known.raise_baseline(block.version);
      known.is_presumed = true;
      presumed_.set(block.handle);
    }
  }
}

void Interest::stop_presuming(std::uint32_t handle) {
  if (!known_[handle].is_presumed) return;
  known_[handle].is_presumed = false;
  presumed_.reset(handle);
  --presumed_count_;
}

void Interest::take_back(std::uint32_t handle) {
  Known& known = known_[handle];
  known.has_baseline = known.chunk != nullptr && acknowledged_[handle].has_value();
  known.baseline = acknowledged_[handle].value_or(0);
  stop_presuming(handle);
  mark_pending(handle);
}

void Interest::take_back_presumed() {
  presumed_.for_each([&](std::uint32_t handle) { take_back(handle); });
  presumed_packets_ = presumed_blocks_ = 0;
}

// The pace leaves out secrets, since the times of packets would tell of them. So a game with such lines always counts.
bool Interest::is_in_motion() const {
  const detail::SchemaLayout& layout = replicator_.schema().layout();
  return pace_ != 0 || (trust_ && (layout.lined & layout.secrets) != 0);
}

}  // namespace tickflock::replication
