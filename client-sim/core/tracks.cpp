#include "client-sim/core/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tickflock/detail/rotation.hpp>

#include "protocol/base/assert.hpp"

namespace tickflock::client {

Tracks::Tracks(detail::ReplicaData& data, ChooseColumns choose)
    : data_(data),
      choose_(std::move(choose)),
      subscriptions_{
          data.restarted.subscribe([this] { restart(); }),
          data.added.subscribe([this](Replica::Entity entity) { begin(entity.index()); }),
          data.changed.subscribe([this](Replica::Entity entity, Replica::Changes) { extend(entity.index()); }),
          data.removed.subscribe([this](Replica::Entity entity) { rings_[entity.index()].count = 0; })} {
  if (data.schema) restart();
  for (Ring& ring : rings_) ring.cut = false;
}

void Tracks::restart() {
  columns_ = choose_(*data_.schema);
  complete_rotations();
  words_.clear();
  for (const auto& [type, field] : columns_) {
    TICKFLOCK_ASSERT(type->replicated() && !detail::has_bytes(*field));
    words_.push_back(type->layout.first_word + static_cast<std::size_t>(field - type->fields.data()));
  }
  rings_.clear();
  for (std::uint32_t index = 0; index < data_.rows.size(); ++index) {
    if (!data_.rows[index].id) continue;
    begin(index);
    rings_[index].cut = true;  // what happened while the client was away is not played back
  }
}

void Tracks::complete_rotations() {
  blended_as_.resize(columns_.size());
  for (std::size_t at = 0; at < blended_as_.size(); ++at) {
    const auto [type, field] = columns_[at];
    blended_as_[at] = at;
    if (field->rotation == 0) continue;
    const Field* first = field + 1 - field->rotation;
    const std::array parts{first, first + 1, first + 2, first + 3};
    const auto place =
        static_cast<std::size_t>(std::ranges::search(columns_, parts, {}, &Column::field).begin() - columns_.begin());
    blended_as_[at] = place + field->rotation - 1;
    if (place != columns_.size()) continue;
    for (const Field* part : parts) columns_.push_back({type, part});
  }
}

void Tracks::begin(std::uint32_t index) {
  rings_.resize(std::max<std::size_t>(rings_.size(), index + 1));
  samples_.resize(rings_.size() * kept_samples * (1 + columns_.size()));
  rings_[index] = {};
  extend(index);
}

void Tracks::extend(std::uint32_t index) {
  Ring& ring = rings_[index];
  const auto now = static_cast<double>(data_.tick);
  if (std::exchange(ring.cut, false)) ring.count = 0;
  if (ring.count != 0 && newest_tick(index) == now) --ring.count;

  // The old values get a second sample, at the moment until which they lasted. Before a jump that is its own tick.
  const bool has_jumped = std::exchange(ring.jumps, data_.rows[index].jumps) != data_.rows[index].jumps;
  const auto still_until = static_cast<double>(data_.still_until(index));
  if (ring.count != 0 && (has_jumped || (newest_tick(index) < still_until && still_until < now))) {
    std::copy_n(sample(index, ring.count - 1), 1 + columns_.size(), sample(index, ring.count));
    *sample(index, ring.count++) = has_jumped ? now : still_until;
  }

  double* next = sample(index, ring.count++);
  *next++ = now;
  const detail::Word* words = data_.words_of(index);
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    next[at] = data_.has(index, *columns_[at].type) ? detail::number_of(*columns_[at].field, words[words_[at]])
                                                    : std::numeric_limits<double>::quiet_NaN();
  }
  const std::uint64_t present = data_.rows[index].present;
  if (const std::uint64_t came_or_went = present ^ std::exchange(ring.components, present))
    spread_back(index, came_or_went);
}

// A component that has come or gone shows so at once, and has no past to slide from.
void Tracks::spread_back(std::uint32_t index, std::uint64_t components) {
  const std::uint64_t count = rings_[index].count;
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    if (((components >> columns_[at].type->layout.component) & 1U) == 0) continue;
    for (std::uint64_t number = count - std::min<std::uint64_t>(count, kept_samples); number + 1 < count; ++number)
      sample(index, number)[1 + at] = sample(index, count - 1)[1 + at];
  }
}

void Tracks::read_along_lines(std::uint32_t index, double tick, std::size_t first, std::span<double> values) const {
  const detail::ReplicaData::Ahead ahead = data_.ahead(tick);
  const double* newest = sample(index, rings_[index].count - 1) + 1;
  const auto ends = [&](std::size_t column) {
    const Type& type = *columns_[column].type;
    const Field& field = *columns_[column].field;
    if (field.tolerance == 0 || !data_.has(index, type)) return std::pair(newest[column], newest[column]);
    const auto value_at = [&](Tick end) {
      return detail::number_of(field, data_.lines.word_at(index, type, field, end));
    };
    return std::pair(value_at(ahead.from), value_at(ahead.to));
  };
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = detail::blend_field(*columns_[first + at].field, blended_as_[first + at], ends, ahead.share);
}

void Tracks::read(std::uint32_t index, double tick, std::size_t first, std::span<double> values) const {
  TICKFLOCK_ASSERT(follows(index) && first + values.size() <= blended_as_.size());
  if (data_.lines.is_moving(index) && tick > newest_tick(index)) return read_along_lines(index, tick, first, values);
  const std::uint64_t count = rings_[index].count;
  const std::uint64_t oldest = count - std::min<std::uint64_t>(count, kept_samples);
  std::uint64_t before = count - 1;
  while (before > oldest && *sample(index, before) > tick) --before;

  const double* from = sample(index, before);
  const bool is_between = before + 1 < count && *from < tick;
  const double* to = is_between ? sample(index, before + 1) : from;
  const double share = is_between ? (tick - *from) / (*to - *from) : 0;
  const auto ends = [&](std::size_t column) { return std::pair(from[1 + column], to[1 + column]); };
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = detail::blend_field(*columns_[first + at].field, blended_as_[first + at], ends, share);
}

}  // namespace tickflock::client
