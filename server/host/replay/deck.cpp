#include "server/host/replay/deck.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "server/host/room/failure.hpp"

namespace tickflock::host {
namespace {

/// Clients are sent every one of them.
constexpr double max_ticks_per_second = 480;

}  // namespace

Deck::Deck(const RecordingIndex& recording, const RecordedRoom& room, BookmarkBudget& budget, MakeRoom make_room)
    : recording_(recording), room_(room), make_room_(std::move(make_room)), scout_(recording, room, budget) {}

std::unique_ptr<Room> Deck::first_room() {
  begin_take(nullptr);
  present_ = next_;
  return std::move(next_room_);
}

unsigned Deck::tick_rate() const {
  const double wanted = speed_ * recording_.head().settings.tick_rate;
  return static_cast<unsigned>(std::clamp(std::round(wanted), 1.0, max_ticks_per_second));
}

bool Deck::is_at_end() const {
  const Scout::Findings found = findings();
  return !target_ && found.is_done && tick() >= found.reach;
}

void Deck::seek(Tick tick) {
  target_ = std::clamp(tick, room_.first_tick, room_.last_tick);
  next_room_.reset();
}

void Deck::set_speed(double speed) {
  speed_ = speed;
  seek(target_.value_or(tick()));
}

void Deck::begin_take(std::shared_ptr<const sim::Bookmark> bookmark) {
  auto take = std::make_shared<Take>(recording_, room_, scout_.origin(), std::move(bookmark));
  next_ = take.get();
  next_room_ = make_room_(tick_rate(), std::move(take));
}

void Deck::begin_take_for(Tick tick) {
  if (const auto bookmark = uses_bookmarks_ ? scout_.bookmark_for(tick) : nullptr) {
    const auto failure = failure_of([&] { begin_take(bookmark); });
    if (!failure) return;
    give_up_bookmarks("the game throws when it is restored: " + *failure);
  }
  begin_take(nullptr);
}

void Deck::give_up_bookmarks(std::string_view why) {
  spdlog::warn("room {}: seeking will be slow, since {}", room_.name, why);
  uses_bookmarks_ = false;
}

std::unique_ptr<Room> Deck::prepare(Duration time) {
  if (!target_ && has_strayed(*present_)) recover_from_straying(*present_);
  if (!target_) return nullptr;
  const Scout::Findings found = findings();
  const bool awaits_scout = *target_ > found.reach && !found.is_done;
  if (awaits_scout) return nullptr;

  const Time end = Clock::now() + time;
  const Tick target = std::min(*target_, found.reach);
  target_ = target;
  if (!next_room_) begin_take_for(target);
  const storage::RoomReplay& replay = next_->replay();
  while (replay.tick() < target && !replay.difference && !replay.failure && Clock::now() < end) next_->step();
  if (has_strayed(*next_)) {
    recover_from_straying(*next_);
  } else if (replay.tick() == std::min(target, findings().reach)) {
    target_.reset();
    present_ = next_;
    return std::move(next_room_);
  }
  return nullptr;
}

bool Deck::has_strayed(const Take& take) const {
  const storage::RoomReplay& replay = take.replay();
  if (!replay.difference && !replay.failure) return false;
  const Scout::Findings found = findings();
  const bool is_expected = !replay.failure && found.obstacle && replay.tick() == found.reach;
  return !is_expected;
}

void Deck::recover_from_straying(const Take& take) {
  const Scout::Findings own = findings_of(take.replay());
  if (take.is_from_bookmark()) {
    give_up_bookmarks("the game keeps something outside its components that on_restored does not rebuild");
  } else {
    spdlog::warn("room {}: in another run, {}", room_.name, own.obstacle.value_or(""));
    own_findings_ = own;
    const bool can_be_shown = !take.replay().failure;
    if (can_be_shown) return;
  }
  seek(target_.value_or(take.replay().tick()));
}

}  // namespace tickflock::host
