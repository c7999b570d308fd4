#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <tickflock/schema.hpp>
#include <vector>

#include "protocol/wire/block.hpp"
#include "protocol/wire/constants.hpp"
#include "server/replication/cell.hpp"
#include "server/replication/prefetch.hpp"

namespace tickflock::replication {

using protocol::Seats;

/// What changed in each of a chunk's last versions. A client further behind is sent the chunk afresh.
class History {
 public:
  static constexpr std::uint32_t max_depth = 64;
  static constexpr std::uint16_t max_travel = 0xFFFF;

  /// It holds one version until deepen(), since most chunks of a large world never have a second.
  History(const Schema& schema, bool as_lines)
      : seat_stride_(1 + schema.layout().components.size() + (as_lines ? 1 : 0)),
        travel_stride_(schema.layout().word_count + (as_lines ? schema.layout().line_count : 0)),
        seats_(seat_stride_),
        travel_(travel_stride_) {}

  /// Forgets the one version that it held, which is the first and so is in no delta. `depth` is a power of two.
  void deepen(std::uint32_t depth) {
    depth_ = depth;
    seats_.resize(depth * seat_stride_);
    travel_.resize(depth * travel_stride_);
  }
  [[nodiscard]] bool deep() const { return depth_ != 1; }

  /// First the seats that were vacated or filled, then for each component those where it changed.
  /// With lines, the last word is no set: it is the tick in which they were bent.
  [[nodiscard]] std::span<Seats> seats(std::uint32_t version) {
    return {seats_.data() + (place(version) * seat_stride_), seat_stride_};
  }
  [[nodiscard]] Seats reseated(std::uint32_t version) const { return seats_[place(version) * seat_stride_]; }
  /// For each field, the longest step that any seat's word took; then for each line, the sharpest turn. They saturate.
  [[nodiscard]] std::span<std::uint16_t> travel(std::uint32_t version) {
    return {travel_.data() + (place(version) * travel_stride_), travel_stride_};
  }

  void prefetch(std::uint32_t version) const {
    fetch(seats_.data() + (place(version) * seat_stride_));
    fetch(travel_.data() + (place(version) * travel_stride_));
  }

 private:
  [[nodiscard]] std::size_t place(std::uint32_t version) const { return version & (depth_ - 1); }

  std::uint32_t depth_ = 1;
  std::size_t seat_stride_, travel_stride_;
  std::vector<Seats> seats_;
  std::vector<std::uint16_t> travel_;
};

/// Where one Encoder has the blocks that it has written for a chunk in this tick.
struct EncodedBlocks {
  struct Place {
    std::uint32_t offset, size;
  };

  [[nodiscard]] bool has(Tick now, std::uint32_t age) const { return tick == now && ((ages >> age) & 1U) != 0; }

  Tick tick = 0;
  /// A bit for each of `places` that exists.
  std::uint64_t ages = 0;
  /// By the age of their baseline; 0 is the full block.
  std::array<Place, History::max_depth> places{};
  /// For those who are sent secrets: 1 + the place of the newest in the Encoder's list, or 0.
  std::uint32_t variants = 0;
};

/// Up to 64 entities with the same cell and gate, which always fit one packet. The unit of encoding and of
/// acknowledgement.
///
/// A large entity has a *lone* chunk instead. That moves with it from cell to cell and from gate to gate, so a client
/// that goes on seeing it is never sent it again.
struct alignas(64) Chunk {
  struct Subscriber {
    Interest* interest;
    std::uint32_t handle;
  };

  Chunk(const Schema& schema, bool as_lines, std::uint32_t first_version, std::uint32_t own_number)
      : history(schema, as_lines), version(first_version), number(own_number) {}

  void prefetch() const {
    for (const void* part : std::initializer_list<const void*>{&bounds, reinterpret_cast<const char*>(&bounds) + 64,
                                                               &version, &occupied, &subscribers, &slots})
      fetch(part);
  }

  [[nodiscard]] bool admits(const detail::Viewer& viewer) const { return gate == nullptr || gate->admits(viewer); }

  Bounds bounds;
  History history;

  // What an interest needs fills one cache line, with the blocks of the youngest ages.
  /// Goes up once in each tick that changes the chunk, and wraps.
  alignas(64) std::uint32_t version;
  bool changing = false;
  bool open = false;
  bool common_age_wanted = false;
  /// Ages up to this may be rounded up: that many ticks running have changed it, and several clients see it.
  std::uint8_t shared_streak = 0;
  bool lone = false;
  /// Its place among all the chunks that its room has made, and has perhaps used again.
  std::uint32_t number;
  /// The main Encoder's.
  EncodedBlocks encoded;

  Seats occupied = 0;
  /// The seats whose entity has a secret: a component that not all of its viewers are sent.
  Seats with_secrets = 0;
  /// Those whose secrets may be for other viewers since this tick.
  Seats to_review = 0;
  /// Those whose entity moves along a line that all viewers are sent.
  Seats moving = 0;
  /// The sum of their paces, and that sum as its subscribers know it.
  std::int32_t pace = 0, announced_pace = 0;
  Tick changed_round = 0;
  /// A chunk that was made later has a higher one.
  std::uint64_t serial = 0;
  /// The most that its entities can take in a full block.
  std::uint32_t bits = 0;
  Cell* cell = nullptr;
  Shelf* shelf = nullptr;
  /// Where it is in its cell's `chunks`, and while it is open, in its shelf's `open`.
  std::uint32_t place_in_cell = 0, place_in_open = 0;
  /// Its cell's, which a new subscriber needs.
  Place place;
  /// Null if everyone may see it.
  const detail::Gate* gate = nullptr;
  std::vector<Subscriber> subscribers;
  /// The ECS slot of the entity in each seat.
  std::array<std::uint32_t, protocol::seats_per_chunk> slots{};
};

}  // namespace tickflock::replication
