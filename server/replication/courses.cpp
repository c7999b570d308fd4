#include "server/replication/courses.hpp"

#include <algorithm>
#include <limits>

namespace tickflock::replication {
namespace {

/// An entity that would cross later is looked at again then.
constexpr Tick max_ticks_ahead = 1U << 14U;
/// Crossings are gathered into every tick of this many, where the margin lets them wait so long.
constexpr Tick gathering_ticks = 8;
/// Squares of this many cells a side gather theirs in different ticks, so that no tick has every client's.
constexpr int cells_that_gather = 32;

Tick phase_of(Place place) {
  return static_cast<Tick>(place.x / cells_that_gather) + (3 * static_cast<Tick>(place.y / cells_that_gather));
}

}  // namespace

void Courses::update(std::uint32_t slot) {
  const Row& row = rows_.rows[slot];
  const std::int32_t pace = row.chunk != nullptr ? pace_of(row) : 0;
  if (slot >= shares_.size()) {
    if (pace == 0) return;
    shares_.resize(slot + 1);
    crossing_ticks_.resize(slot + 1);
    leaving_.grow(slot + 1);
  }
  const Share old = std::exchange(shares_[slot], {row.chunk, pace});
  if (old.pace != 0) old.chunk->pace -= old.pace;
  leaving_.reset(slot);
  if (row.chunk == nullptr) return;

  row.chunk->pace += pace;
  row.chunk->moving &= ~protocol::seat_bit(row.seat);
  if (pace == 0) return;
  row.chunk->moving |= protocol::seat_bit(row.seat);
  if (const std::optional<Tick> crossing = crossing_of(row)) {
    leaving_.set(slot);
    crossing_ticks_[slot] = static_cast<std::uint16_t>(*crossing);
  }
}

std::int32_t Courses::pace_of(const Row& row) const {
  unsigned pace = 0;
  protocol::for_each_bit(row.present & rows_.lined_components & rows_.public_components, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema_, number);
    const detail::ComponentLines& lines = rows_.lines->of(type);
    detail::for_each_lined(type, [&](const Field& field, std::size_t /*at*/) {
      pace += detail::pace_of(field, lines.velocity(row.id.slot(), field));
    });
  });
  return static_cast<std::int32_t>(std::min(pace, detail::full_pace));
}

// It must have crossed when it leaves its cell's margin, and may as soon as it leaves the cell. A client is sent a
// packet for every tick with a crossing in its view, so of those ticks it takes the one that others are likeliest to
// take.
std::optional<Tick> Courses::crossing_of(const Row& row) const {
  const Place place = row.chunk->place;
  const std::optional<Tick> ticks = place.in_world() ? ticks_in_bounds(row) : std::nullopt;
  if (!ticks) return std::nullopt;
  const Tick now = rows_.lines->now();
  const Tick last = now + *ticks + 1;
  for (Tick every = gathering_ticks; every > 1; every /= 2) {
    const Tick early_by = (last + phase_of(place)) % every;
    if (early_by <= *ticks && place_at(row, last - early_by) != place) return last - early_by;
  }
  return last;
}

std::optional<Tick> Courses::ticks_in_bounds(const Row& row) const {
  const Type& position = *schema_.position();
  if (!rows_.is_lined(position)) return std::nullopt;
  const detail::ComponentLines& lines = rows_.lines->of(position);
  std::optional<Tick> fewest;
  const auto look_along = [&](const Field& field, Word min, Word max) {
    const std::int32_t velocity = field.tolerance != 0 ? lines.velocity(row.id.slot(), field) : 0;
    const Word edge = velocity > 0 ? max : min;
    const bool has_no_edge = edge == std::numeric_limits<Word>::max() || edge == std::numeric_limits<Word>::min();
    if (velocity == 0 || has_no_edge) return;
    const Word ticks = (edge - lines.word(row.id.slot(), field)) * (Word{1} << field.layout.fraction_bits) / velocity;
    fewest = std::min(fewest.value_or(max_ticks_ahead), static_cast<Tick>(std::max<Word>(ticks, 0)));
  };
  const Bounds& bounds = row.chunk->bounds;
  look_along(position.fields[position.ground[0]], bounds.min_x, bounds.max_x);
  look_along(position.fields[position.ground[1]], bounds.min_y, bounds.max_y);
  return fewest;
}

Place Courses::place_at(const Row& row, Tick tick) const {
  const Type& position = *schema_.position();
  const auto word_at = [&](std::size_t at) {
    const Field& field = position.fields[at];
    if (field.tolerance == 0) return rows_.sent_word(row.id.slot(), position, at);
    return detail::word_on(field, rows_.lines->of(position).line(row.id.slot(), field), tick);
  };
  return grid_.place_of(word_at(position.ground[0]), word_at(position.ground[1]));
}

}  // namespace tickflock::replication
