#include "server/host/replay/take.hpp"

#include <algorithm>

namespace tickflock::host {

sim::Simulation& Take::set_up(detail::ChangeSink& changes, detail::Outbox& outbox) {
  outbox_ = &outbox;
  detail::Outbox& events_only = *this;
  replay_ = std::make_unique<storage::RoomReplay>(recording_.head(), changes, events_only);
  if (bookmark_) {
    replay_->open(room_.recorded_name, *bookmark_);
  } else {
    replay_->open(*storage::root_of<stored::Entry>(recording_.read(room_.opening)).opening(), origin_);
  }
  if (!replay_->is_open()) throw std::runtime_error(replay_->difference.value_or(""));
  return replay_->simulation();
}

void Take::step() { replay_->advance(recorded_from(replay_->tick() + 1)); }

detail::InputQueue Take::last_inputs() {
  detail::InputQueue inputs;
  if (replay_->tick() == room_.first_tick) return inputs;
  const stored::Tick& recorded = recorded_from(replay_->tick());
  if (recorded.tick() == replay_->tick()) storage::read_inputs(recorded.inputs(), replay_->translation(), inputs);
  return inputs;
}

const stored::Tick& Take::recorded_from(Tick tick) {
  const auto frame = std::ranges::lower_bound(room_.frames, tick, {}, &RecordedRoom::Frame::last_tick);
  storage::require(frame != room_.frames.end(), "it has no more ticks");
  if (&*frame != frame_) {
    frame_ = nullptr;
    frame_bytes_ = recording_.read(*frame);
    entry_ = &storage::root_of<stored::Entry>(frame_bytes_);
    frame_ = &*frame;
  }
  const auto& ticks = *entry_->ticks();
  return **std::find_if(ticks.begin(), ticks.end(), [&](const stored::Tick* each) { return each->tick() >= tick; });
}

}  // namespace tickflock::host
