#include "server/replication/viewer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace tickflock::replication {
namespace {

/// A block above this size that has not changed is sent again only once it is known to be lost.
constexpr std::size_t large_block_bytes = 256;
constexpr std::size_t max_packets_in_flight = 4096;
/// A move of the view that touches more cells and chunks than this delays the next by a tick for each multiple.
constexpr std::size_t view_work_per_tick = 512;
/// While this many drops are unconfirmed the view stays where it is. At four times that, plus the most chunks that
/// it has held, the client is given up.
constexpr std::size_t max_unconfirmed_drops = 2048;
/// What is at the view's centre is sent up to this many times as often as what is at its corner.
constexpr float nearness_weight = 4;

/// Full, with no seats.
constexpr std::array<std::uint8_t, 1> drop_block{0b01};

template <class Visit>
void for_each_cell(const CellRange& range, const CellRange& except, Visit&& visit) {
  for (int y = range.first_y; y <= range.last_y; ++y) {
    for (int x = range.first_x; x <= range.last_x; ++x) {
      if (except.contains(x, y)) {
        x = except.last_x;
      } else {
        visit(x, y);
      }
    }
  }
}

}  // namespace

Viewer::Viewer(Replicator& replicator, PlayerId player, const Rect& view) : replicator_(replicator), player_(player) {
  enter(replicator_.grid().nowhere());
  enter(replicator_.grid().hidden(player_));
  move_view(view);
}

Viewer::~Viewer() {
  for (std::uint32_t handle = 0; handle < known_.size(); ++handle) {
    if (known_[handle].chunk != nullptr) unsubscribe(handle);
  }
  Grid& grid = replicator_.grid();
  for_each_cell(cells_, {}, [&](int x, int y) { std::erase(grid.at(x, y).viewers, this); });
  std::erase(grid.nowhere().viewers, this);
  std::erase(grid.hidden(player_).viewers, this);
  grid.tidy(grid.hidden(player_));
}

void Viewer::move_view(const Rect& view) {
  Grid& grid = replicator_.grid();
  const CellRange cells = grid.cover(view, cells_);
  std::size_t work = 0;
  for_each_cell(cells_, cells, [&](int x, int y) { work += leave(grid.at(x, y)); });
  for_each_cell(cells, cells_, [&](int x, int y) { work += enter(grid.at(x, y)); });
  view_ = view;
  cells_ = cells;
  next_move_round_ = replicator_.round() + (work / view_work_per_tick);
}

std::size_t Viewer::enter(Cell& cell) {
  cell.viewers.push_back(this);
  for (Chunk* chunk : cell.chunks) subscribe(*chunk);
  return 1 + cell.chunks.size();
}

std::size_t Viewer::leave(Cell& cell) {
  std::erase(cell.viewers, this);
  for (Chunk* chunk : cell.chunks) {
    const auto found = std::ranges::find(chunk->subscribers, this, &Chunk::Subscriber::viewer);
    if (found != chunk->subscribers.end()) unsubscribe(found->handle);
  }
  return 1 + cell.chunks.size();
}

void Viewer::subscribe(Chunk& chunk) {
  if (spare_handles_.empty()) {
    exhausted_ = exhausted_ || known_.size() == protocol::max_chunks_per_client ||
                 drops_ > most_live_ + (4 * max_unconfirmed_drops);
    if (exhausted_) return;
    spare_handles_.push_back(static_cast<std::uint32_t>(known_.size()));
    known_.emplace_back();
    pending_.grow(known_.size());
  }
  const std::uint32_t handle = spare_handles_.back();
  spare_handles_.pop_back();
  known_[handle] = {.chunk = &chunk,
                    .first_sequence = next_sequence_,
                    .sent_round = static_cast<std::uint32_t>(replicator_.round()),
                    .place_in_chunk = static_cast<std::uint32_t>(chunk.subscribers.size())};
  most_live_ = std::max(most_live_, known_.size() - spare_handles_.size() - drops_);
  chunk.subscribers.push_back({this, handle});
  pending_.set(handle);
}

void Viewer::unsubscribe(std::uint32_t handle) {
  Known& known = known_[handle];
  auto& subscribers = std::exchange(known.chunk, nullptr)->subscribers;
  const Chunk::Subscriber last = subscribers.back();
  last.viewer->known_[last.handle].place_in_chunk = known.place_in_chunk;
  subscribers[known.place_in_chunk] = last;
  subscribers.pop_back();
  ++drops_;
  if (known.sent_sequence == 0) {
    release(handle);
    return;
  }
  known.first_sequence = next_sequence_;
  pending_.set(handle);
}

void Viewer::release(std::uint32_t handle) {
  known_[handle].first_sequence = std::numeric_limits<std::uint64_t>::max();
  pending_.reset(handle);
  spare_handles_.push_back(handle);
  --drops_;
}

// Empty if there is nothing to send for it now.
[[gnu::always_inline]] inline Bytes Viewer::block_for(std::uint32_t handle) {
  Known& known = known_[handle];
  if (known.chunk == nullptr) return drop_block;
  Chunk& chunk = *known.chunk;
  if (known.sent_large && known.sent_version == chunk.version && known.sent_sequence > newest_acknowledged_) {
    held_back_ = true;
    return {};
  }
  const Bytes block = replicator_.encoder().block(chunk, known.age(), player_);
  if (block.empty()) known.acknowledged_version = chunk.version;
  return block;
}

void Viewer::begin_tick(bool prioritise) {
  if (requested_view_ && replicator_.round() >= next_move_round_ && drops_ <= max_unconfirmed_drops) {
    move_view(*requested_view_);
    requested_view_.reset();
  }
  queue_.clear();
  next_ = 0;
  held_back_ = false;
  pending_.for_each([&](std::uint32_t handle) {
    const Known& known = known_[handle];
    if (known.chunk != nullptr && known.acknowledged && known.acknowledged_version == known.chunk->version) {
      pending_.reset(handle);
      return;
    }
    queue_.push_back(handle);
    if (known.chunk != nullptr) replicator_.encoder().prefetch(*known.chunk, known.age());
  });
  if (prioritise) rank_queue();
  // If only others' secrets changed, not even an empty packet tells of it.
  while (has_more() && block_for(queue_[next_]).empty()) ++next_;
}

void Viewer::rank_queue() {
  ranking_.clear();
  for (const std::uint32_t handle : queue_) ranking_.emplace_back(-priority(handle), handle);
  std::ranges::sort(ranking_);
  std::ranges::transform(ranking_, queue_.begin(), [](const auto& ranked) { return ranked.second; });
}

// It grows without bound while a chunk waits, so nothing starves.
float Viewer::priority(std::uint32_t handle) const {
  const Known& known = known_[handle];
  const auto waited = static_cast<float>(static_cast<std::uint32_t>(replicator_.round()) - known.sent_round + 1);
  if (known.chunk == nullptr || !known.chunk->cell->placed) return waited * nearness_weight;
  const Cell& cell = *known.chunk->cell;
  const Cell& corner = replicator_.grid().at(cells_.first_x, cells_.first_y);
  const Cell& opposite = replicator_.grid().at(cells_.last_x, cells_.last_y);
  const float reach = std::max(opposite.centre_x - corner.centre_x, opposite.centre_y - corner.centre_y) / 2;
  const float distance = std::max(std::abs(cell.centre_x - ((view_.min_x / 2) + (view_.max_x / 2))),
                                  std::abs(cell.centre_y - ((view_.min_y / 2) + (view_.max_y / 2))));
  const float nearness = reach > distance ? 1 - (distance / reach) : 0;
  return waited * (1 + ((nearness_weight - 1) * nearness));
}

std::size_t Viewer::write(std::span<std::uint8_t> out, std::uint64_t sequence) {
  std::uint8_t* next = out.data();
  const std::uint8_t* const end = out.data() + out.size();
  const auto round = static_cast<std::uint32_t>(replicator_.round());
  std::int64_t previous = -1;
  std::size_t blocks = 0;
  for (; has_more(); ++next_) {
    const std::uint32_t handle = queue_[next_];
    const Bytes block = block_for(handle);
    if (block.empty()) continue;
    if (protocol::max_handle_bytes + block.size() > static_cast<std::size_t>(end - next)) break;
    next = protocol::put_handle(next, handle, previous);
    std::memcpy(next, block.data(), block.size());
    next += block.size();
    previous = handle;

    Known& known = known_[handle];
    known.sent_sequence = sequence;
    known.sent_round = round;
    known.sent_version = known.chunk != nullptr ? known.chunk->version : 0;
    known.sent_large = block.size() > large_block_bytes;
    sent_blocks_.push({handle, known.sent_version});
    ++blocks;
  }
  next_sequence_ = sequence + 1;
  if (blocks != 0) sent_packets_.push({sequence, blocks});
  if (sent_packets_.size() > max_packets_in_flight) acknowledge(sent_packets_.front().sequence, 0);
  return static_cast<std::size_t>(next - out.data());
}

void Viewer::acknowledge(std::uint64_t newest, std::uint64_t applied) {
  newest_acknowledged_ = std::max(newest_acknowledged_, newest);
  for (; !sent_packets_.empty() && sent_packets_.front().sequence <= newest; sent_packets_.pop()) {
    const SentPacket packet = sent_packets_.front();
    const std::uint64_t back = newest - packet.sequence;
    if (back < 64 && ((applied >> back) & 1U) != 0) {
      for (std::size_t at = 0; at < packet.blocks; ++at) confirm(sent_blocks_[at], packet.sequence);
    }
    sent_blocks_.pop(packet.blocks);
  }
}

inline void Viewer::confirm(const SentBlock& block, std::uint64_t sequence) {
  Known& known = known_[block.handle];
  if (sequence < known.first_sequence) return;
  if (known.chunk == nullptr) {
    release(block.handle);
  } else if (!known.acknowledged || static_cast<std::int32_t>(block.version - known.acknowledged_version) > 0) {
    known.acknowledged = true;
    known.acknowledged_version = block.version;
  }
}

}  // namespace tickflock::replication
