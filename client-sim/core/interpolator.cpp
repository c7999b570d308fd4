#include <algorithm>
#include <cmath>
#include <tickflock/ecs/detail/bitset.hpp>
#include <tickflock/interpolator.hpp>

#include "client-sim/core/replica_data.hpp"

namespace tickflock {
namespace {

bool is_smooth(const Field& field) { return field.steps != 0 || field.angle_bits != 0; }

}  // namespace

Interpolator::Interpolator(Replica replica)
    : data_(replica.data_),
      subscriptions_{replica.on_add([this](Replica::Entity entity) { begin_track(entity); }),
                     replica.on_change([this](Replica::Entity entity, Replica::Changes) { extend_track(entity); }),
                     replica.on_remove([this](Replica::Entity entity) { tracks_[entity.index()].count = 0; })} {
  for (const Replica::Entity entity : replica.entities()) begin_track(entity);
}

std::size_t Interpolator::place(std::uint32_t index, std::size_t sample) const {
  return ((index * kept_samples) + (sample % kept_samples)) * smooth_words_.size();
}

void Interpolator::begin_track(Replica::Entity entity) {
  // A new schema comes only to an empty replica.
  if (data_.indices.size() == 1 || tracks_.empty()) {
    smooth_words_.clear();
    for (const Type& type : data_.schema->types()) {
      for (std::size_t at = 0; type.replicated() && at < type.fields.size(); ++at) {
        if (is_smooth(type.fields[at])) smooth_words_.push_back(type.layout.first_word + at);
      }
    }
  }
  tracks_.resize(std::max<std::size_t>(tracks_.size(), entity.index() + 1));
  samples_.resize(tracks_.size() * kept_samples * smooth_words_.size());
  tracks_[entity.index()].count = 0;
  extend_track(entity);
}

void Interpolator::extend_track(Replica::Entity entity) {
  const std::uint32_t index = entity.index();
  Track& track = tracks_[index];
  // A component that is new has no past to come from.
  const std::uint64_t present = data_.rows[index].present;
  ecs::detail::for_each_bit(present & ~std::exchange(track.components, present), [&](std::uint32_t number) {
    if (std::ranges::any_of(detail::component_of(*data_.schema, number).fields, is_smooth)) track.count = 0;
  });
  const auto newest_tick = [&] { return track.ticks[(track.count - 1) % kept_samples]; };
  if (track.count != 0 && newest_tick() == data_.tick) --track.count;
  if (track.count != 0 && newest_tick() < data_.clock.quiet_until()) {
    // It stood still until just now.
    std::copy_n(samples_.data() + place(index, track.count - 1), smooth_words_.size(),
                samples_.data() + place(index, track.count));
    track.ticks[track.count++ % kept_samples] = data_.clock.quiet_until();
  }
  std::ranges::transform(smooth_words_, samples_.data() + place(index, track.count),
                         [&](std::size_t word) { return static_cast<std::int32_t>(data_.words_of(index)[word]); });
  track.ticks[track.count++ % kept_samples] = data_.tick;
  if (!std::exchange(track.listed, true)) listed_.push_back(index);
}

void Interpolator::update(Time now) {
  tick_ = data_.clock.tick_to_draw(now).value_or(static_cast<double>(data_.tick));
  moving_.clear();
  std::erase_if(listed_, [&](std::uint32_t index) {
    Track& track = tracks_[index];
    if (track.count != 0) moving_.emplace_back(data_, index);
    track.listed = track.count != 0 && static_cast<double>(track.ticks[(track.count - 1) % kept_samples]) > tick_;
    return !track.listed;
  });
}

double Interpolator::number(Replica::Entity entity, const Type& type, std::size_t field) const {
  const double newest = entity.number(type, field);
  const Field& info = type.fields[field];
  // In a replica's handlers the track may not have begun, or may have ended.
  if (!is_smooth(info) || entity.index() >= tracks_.size() || tracks_[entity.index()].count == 0) return newest;
  const Track& track = tracks_[entity.index()];
  const auto column = static_cast<std::size_t>(std::ranges::find(smooth_words_, type.layout.first_word + field) -
                                               smooth_words_.begin());
  const auto tick_of = [&](std::size_t sample) { return static_cast<double>(track.ticks[sample % kept_samples]); };
  const auto value_of = [&](std::size_t sample) {
    return detail::from_word<double>(info, samples_[place(entity.index(), sample) + column]);
  };

  const std::size_t oldest = track.count - std::min(track.count, kept_samples);
  std::size_t before = track.count - 1;
  while (before > oldest && tick_of(before) > tick_) --before;
  if (before + 1 == track.count || tick_of(before) > tick_) return value_of(before);
  const double share = (tick_ - tick_of(before)) / (tick_of(before + 1) - tick_of(before));
  const double step = value_of(before + 1) - value_of(before);
  if (info.angle_bits == 0) return value_of(before) + (step * share);
  return std::fmod(value_of(before) + (std::remainder(step, 360) * share) + 360, 360);
}

}  // namespace tickflock
