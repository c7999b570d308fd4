#include "client-sim/core/scene/playback.hpp"

#include <algorithm>

namespace tickflock::client {
namespace {

/// For each entity: over a second at the highest tick rate. A longer delay draws the oldest.
constexpr std::size_t max_waiting_samples = 256;

}  // namespace

Playback::Playback(detail::ReplicaData& newest)
    : newest_(newest),
      subscriptions_{newest.added.subscribe([this](Replica::Entity entity) { record(entity.index(), newest_.tick); }),
                     newest.changed.subscribe(
                         [this](Replica::Entity entity, Replica::Changes) { record(entity.index(), newest_.tick); }),
                     newest.removed.subscribe([this](Replica::Entity entity) { record_removal(entity.index()); }),
                     // What happened while the client was away is not played back.
                     newest.restarted.subscribe([this] {
                       for (auto& [id, track] : tracks_) track.next_is_jump = true;
                     })} {
  for (std::uint32_t index = 0; index < newest.rows.size(); ++index) {
    if (newest.rows[index].id) record(index, 0);
  }
}

void Playback::clear() {
  for (auto& [id, track] : tracks_) {
    while (!track.samples.empty()) drop_oldest(track);
  }
  tracks_.clear();
  listed_.clear();
}

void Playback::list(ecs::EntityId id, Track& track) {
  if (!std::exchange(track.is_listed, true)) listed_.push_back(id);
}

void Playback::drop_oldest(Track& track) {
  Pose& pose = track.samples.front().pose;
  newest_.release_texts(pose.present, pose.words.data());
  track.samples.erase(track.samples.begin());
}

void Playback::push(ecs::EntityId id, Track& track, Sample sample) {
  newest_.retain_texts(sample.pose.present, sample.pose.words.data());
  track.samples.push_back(std::move(sample));
  if (track.samples.size() > max_waiting_samples) drop_oldest(track);
  list(id, track);
}

void Playback::record(std::uint32_t index, Tick tick) {
  const detail::ReplicaData::Row& row = newest_.rows[index];
  Track& track = tracks_[row.id];
  track.row = index;
  if (!track.samples.empty() && track.samples.back().tick < newest_.still_until(index)) {
    Sample still = track.samples.back();
    still.tick = newest_.still_until(index);
    push(row.id, track, std::move(still));
  }
  const bool has_jumped = std::exchange(track.jumps, row.jumps) != row.jumps;
  const detail::Word* words = newest_.words_of(index);
  push(row.id, track,
       {tick,
        {row.present, {words, words + newest_.schema->layout().word_count}},
        newest_.predicted_by(index),
        std::exchange(track.next_is_jump, false) || has_jumped});
}

void Playback::record_removal(std::uint32_t index) {
  const detail::ReplicaData::Row& row = newest_.rows[index];
  Track& track = tracks_[row.id];
  track.row.reset();
  push(row.id, track, {.tick = std::max(row.unseated_at, row.tick)});
}

void Playback::draw_along_lines(std::uint32_t row, const Pose& last, double tick, Canvas& canvas) {
  const detail::ReplicaData::Ahead ahead = newest_.ahead(tick);
  from_ = to_ = last;
  protocol::for_each_bit(last.present & newest_.lines.components(), [&](std::uint32_t number) {
    const Type& type = detail::component_of(*newest_.schema, number);
    detail::for_each_lined(type, [&](const Field& field, std::size_t at) {
      from_.words[type.layout.first_word + at] = newest_.lines.word_at(row, type, field, ahead.from);
      to_.words[type.layout.first_word + at] = newest_.lines.word_at(row, type, field, ahead.to);
    });
  });
  canvas.show(newest_.rows[row].id, {from_, to_, ahead.share});
}

bool Playback::draw_track(ecs::EntityId id, double tick, Canvas& canvas) {
  Track& track = tracks_.at(id);
  const auto has_come = [&](std::size_t at) { return static_cast<double>(track.samples[at].tick) <= tick; };
  while (track.samples.size() > 1 && has_come(1)) drop_oldest(track);
  if (!has_come(0)) return true;

  const Sample& from = track.samples.front();
  const bool has_more = track.samples.size() > 1;
  const bool is_moving = track.row && newest_.lines.is_moving(*track.row);
  if (from.pose.present == 0 || (predictor_ != 0 && from.predicted_by == predictor_)) {
    canvas.hide(id);
  } else if (has_more && !track.samples[1].is_jump) {
    const Sample& to = track.samples[1];
    const double share = (tick - static_cast<double>(from.tick)) / static_cast<double>(to.tick - from.tick);
    canvas.show(id, {from.pose, to.pose, share});
  } else if (!has_more && is_moving) {
    draw_along_lines(*track.row, from.pose, tick, canvas);
  } else {
    canvas.show(id, {from.pose, from.pose});
  }
  track.is_listed = has_more || is_moving;
  if (!has_more && from.pose.present == 0) tracks_.erase(id);
  return has_more || is_moving;
}

void Playback::draw(double tick, PlayerId predictor, Canvas& canvas) {
  if (std::exchange(predictor_, predictor) != predictor) {
    for (auto& [id, track] : tracks_) list(id, track);
  }
  // By place, so that the list is still whole if a handler throws.
  for (std::size_t at = 0; at < listed_.size();) {
    if (draw_track(listed_[at], tick, canvas)) {
      ++at;
    } else {
      listed_[at] = listed_.back();
      listed_.pop_back();
    }
  }
}

}  // namespace tickflock::client
