#include <algorithm>
#include <tickflock/interpolator.hpp>

#include "client-sim/core/tracks.hpp"

namespace tickflock {
namespace {

std::vector<client::Tracks::Column> smooth_fields(const Schema& schema) {
  std::vector<client::Tracks::Column> columns;
  for (const Type& type : schema.types()) {
    for (const Field& field : type.fields) {
      if (type.replicated() && detail::is_smooth(field)) columns.push_back({&type, &field});
    }
  }
  return columns;
}

}  // namespace

struct detail::InterpolatedTracks final : client::Tracks {
  using Tracks::Tracks;
};

Interpolator::Interpolator(Replica replica)
    : data_(replica.data_),
      tracks_(std::make_unique<detail::InterpolatedTracks>(data_, smooth_fields)),
      subscriptions_{
          replica.on_add([this](Replica::Entity entity) { note_change(entity.index()); }),
          replica.on_change([this](Replica::Entity entity, Replica::Changes) { note_change(entity.index()); })} {
  for (const Replica::Entity entity : replica.entities()) note_change(entity.index());
}

Interpolator::~Interpolator() = default;

void Interpolator::note_change(std::uint32_t index) {
  if (index >= is_listed_.size()) is_listed_.resize(index + 1);
  if (!is_listed_[index]) listed_.push_back(index);
  is_listed_[index] = true;
}

void Interpolator::update(Time now) {
  tick_ = data_.tick_to_draw(now);
  moving_.clear();
  std::erase_if(listed_, [&](std::uint32_t index) {
    if (tracks_->follows(index)) moving_.emplace_back(data_, index);
    is_listed_[index] =
        tracks_->follows(index) && (tracks_->newest_tick(index) > tick_ || data_.lines.is_moving(index));
    return !is_listed_[index];
  });
}

double Interpolator::number(Replica::Entity entity, const Type& type, std::size_t field) const {
  const double value = entity.number(type, field);
  const auto columns = tracks_->columns();
  const auto column = std::ranges::find(columns, &type.fields[field], &client::Tracks::Column::field);
  if (data_.is_drawn || column == columns.end() || !tracks_->follows(entity.index())) return value;
  double smooth = 0;
  tracks_->read(entity.index(), tick_, static_cast<std::size_t>(column - columns.begin()), {&smooth, 1});
  // In a change's handler, the track may not have heard of a new component yet.
  return std::isnan(smooth) ? value : smooth;
}

}  // namespace tickflock
