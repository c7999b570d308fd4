#include "server/host/replay/scout.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/host/room/failure.hpp"
#include "server/os/threads.hpp"

namespace tickflock::host {
namespace {

std::size_t bytes_of(const sim::Bookmark& bookmark) {
  std::size_t bytes = storage::stored_size(bookmark.state);
  for (const detail::Past& past : bookmark.pasts) bytes += past.bytes;
  for (const auto& lines : bookmark.lines)
    bytes +=
        std::span(lines.heads).size_bytes() + std::span(lines.axes).size_bytes() + std::span(lines.trends).size_bytes();
  return bytes;
}

}  // namespace

Scout::Findings findings_of(const storage::RoomReplay& replay) {
  if (!replay.failure) return {replay.tick(), replay.difference.has_value(), replay.difference};
  const std::string as_recorded = fmt::format("tick {} throws, as it did then: {}", replay.tick(), *replay.failure);
  return {replay.tick() - 1, true, replay.difference.value_or(as_recorded)};
}

Scout::Scout(const RecordingIndex& recording, const RecordedRoom& room, BookmarkBudget& budget)
    : recording_(recording),
      room_(room),
      budget_(budget),
      replay_(std::make_unique<storage::RoomReplay>(recording.head(), nobody_, nobody_)),
      origin_(replay_->open_either_way(*storage::root_of<stored::Entry>(recording.read(room.opening)).opening())),
      spacing_(budget.spacing),
      last_bookmark_(Clock::now()) {
  if (!replay_->is_open()) throw std::runtime_error(fmt::format("room {}: {}", room.name, *replay_->difference));
  findings_ = findings_of(*replay_);
  const std::lock_guard lock(budget_.mutex);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  budget_.scouts.push_back(this);
}

Scout::~Scout() {
  thread_ = {};
  const std::lock_guard lock(budget_.mutex);
  budget_.bytes -= bytes_;
  std::erase(budget_.scouts, this);
}

Scout::Findings Scout::findings() const {
  const std::lock_guard lock(mutex_);
  return findings_;
}

std::shared_ptr<const sim::Bookmark> Scout::bookmark_for(Tick tick) const {
  const std::lock_guard lock(mutex_);
  const auto later =
      std::ranges::upper_bound(bookmarks_, tick, {}, [](const Kept& kept) { return kept.bookmark->state.tick; });
  return later == bookmarks_.begin() ? nullptr : std::prev(later)->bookmark;
}

void Scout::run(const std::stop_token& stop) {
  os::name_thread("scout");
  const auto unreadable = failure_of([&] {
    for (const RecordedRoom::Frame& frame : room_.frames) {
      if (stop.stop_requested() || findings().is_done) return;
      const storage::Buffer bytes = recording_.read(frame);
      storage::for_each_table(storage::root_of<stored::Entry>(bytes).ticks(),
                              [&](const stored::Tick& recorded) { follow(recorded, stop); });
    }
  });
  replay_.reset();
  if (stop.stop_requested()) return;
  const std::lock_guard lock(mutex_);
  findings_.is_done = true;
  if (unreadable)
    findings_.obstacle = fmt::format("the recording fails after tick {}: {}", findings_.reach, *unreadable);
  if (findings_.obstacle) {
    spdlog::warn("room {}: {}", room_.name, *findings_.obstacle);
  } else {
    spdlog::info("room {}: it matches its recording, from tick {} to {}", room_.name, room_.first_tick,
                 findings_.reach);
  }
}

void Scout::follow(const stored::Tick& recorded, const std::stop_token& stop) {
  for (bool is_reached = false; !is_reached && !stop.stop_requested();
       is_reached = replay_->tick() == recorded.tick()) {
    if (replay_->difference || replay_->failure) return;
    if (Clock::now() - last_bookmark_ >= spacing_.load()) add_bookmark();
    replay_->advance(recorded);
    const std::lock_guard lock(mutex_);
    findings_ = findings_of(*replay_);
  }
}

void Scout::add_bookmark() {
  auto bookmark = std::make_shared<const sim::Bookmark>(replay_->simulation().bookmark());
  const std::size_t bytes = bytes_of(*bookmark);
  const std::lock_guard all(budget_.mutex);
  {
    const std::lock_guard lock(mutex_);
    bookmarks_.push_back({std::move(bookmark), bytes});
  }
  bytes_ += bytes;
  budget_.bytes += bytes;
  while (budget_.bytes > budget_.max_bytes)
    std::ranges::max(budget_.scouts, {}, &Scout::bytes_)->drop_every_other_bookmark();
  last_bookmark_ = Clock::now();
}

void Scout::drop_every_other_bookmark() {
  constexpr Duration max_spacing = std::chrono::hours(1);
  const std::lock_guard lock(mutex_);
  std::vector<Kept> kept;
  for (std::size_t at = 0; at < bookmarks_.size(); ++at) {
    if (at % 2 == 1) {
      kept.push_back(std::move(bookmarks_[at]));
    } else {
      bytes_ -= bookmarks_[at].bytes;
      budget_.bytes -= bookmarks_[at].bytes;
    }
  }
  bookmarks_ = std::move(kept);
  spacing_ = std::min(2 * spacing_.load(), max_spacing);
}

}  // namespace tickflock::host
