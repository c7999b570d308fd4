// What a SaveFile holds, and which of its chores are due. save_chores.cpp does them.
#include "server/host/storage/save_file.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <limits>

namespace tickflock::storage {
namespace {

using namespace std::chrono_literals;
using Chore = SaveFile::Chore;

constexpr std::array all_chores{Chore::append, Chore::compact, Chore::upkeep};
constexpr Mark every_mark = std::numeric_limits<Mark>::max();

/// The longest also holds while nothing happens. A flush then shows that the file is there and that the disk answers.
constexpr Duration min_flush_interval = 1s, max_flush_interval = 5s;
constexpr auto retry_interval = 1s;
/// Of the world's size. With the draft beside it, that keeps the folder within three times.
constexpr double max_growth = 0.8;
/// Frames that wait for the disk or for compaction, as a number of bases but at least in bytes.
constexpr std::size_t max_backlog_bases = 4;
constexpr std::size_t min_backlog_bytes = std::size_t{4} << 20U;

}  // namespace

SaveFile::SaveFile(const Host& host, std::string room, std::string name)
    : host_(host),
      room_(std::move(room)),
      name_(std::move(name)),
      draft_name_(name_ + std::string(unfinished_extension)) {}

SaveFile::~SaveFile() { host_.counters.note_storage_error(!error_.empty(), false); }

void SaveFile::open(bool has_file) {
  const std::lock_guard lock(mutex_);
  is_closed_ = false;
  may_have_file_ = may_have_file_ || has_file;
}

Mark SaveFile::begin(Frame base, std::shared_ptr<host::Embargo> embargo) {
  const std::lock_guard lock(mutex_);
  forget_all();
  const Mark mark = base.mark = ++last_mark_;
  set_base(std::make_shared<const Frame>(std::move(base)));
  is_deleting_ = false;
  may_try_draft_ = true;
  if (embargo != embargo_) {
    dismiss(earlier_embargo_);
    earlier_embargo_ = std::exchange(embargo_, std::move(embargo));
  }
  schedule();
  return mark;
}

Mark SaveFile::add(Frame step) {
  const std::lock_guard lock(mutex_);
  step.mark = ++last_mark_;
  if (!base_) return last_mark_;
  const Shared& frame = steps_.emplace_back(std::make_shared<const Frame>(std::move(step)));
  steps_bytes_ += step_header_bytes + frame->bytes.size();
  if (frame->is_state) last_state_ = frame;
  is_asked_for_state_ = is_asked_for_state_ && !frame->is_state;
  weigh();

  // A file that is too far behind is cheaper to write afresh, from the compacted memory.
  const auto takes_frame = [&](Target& target) {
    if (target.waiting_bytes > max_backlog_bytes()) return false;
    target.waiting.push_back(frame);
    target.waiting_bytes += frame->bytes.size();
    return true;
  };
  if (file_ && !takes_frame(*file_)) file_.reset();
  if (draft_ && !draft_->is_given_up && !takes_frame(*draft_)) give_up_draft();
  schedule();
  return last_mark_;
}

void SaveFile::hurry() {
  const std::lock_guard lock(mutex_);
  is_append_due_ = true;
  schedule();
}

// It runs in every tick of every room, so it looks at no frame and no target.
SaveFile::Status SaveFile::poll(Time now) {
  const std::lock_guard lock(mutex_);
  const auto set_after = [&](bool& flag, std::optional<Time>& since, Duration time) {
    since = since.value_or(now);
    if (now - *since >= time && !std::exchange(flag, true)) schedule();
  };
  const Duration flush_interval = has_unflushed_news_ ? host_.flush_interval.load() : max_flush_interval;
  set_after(is_flush_due_, unflushed_since_, std::clamp(flush_interval, min_flush_interval, max_flush_interval));
  if (may_try_draft_) failed_since_.reset();
  set_after(may_try_draft_, failed_since_, retry_interval);
  return {.safe = safe_mark_,
          .cannot_write = !file_ && !error_.empty(),
          .wants_base = !base_,
          .wants_state = is_asked_for_state_ || (is_too_long_ && !last_state_),
          .is_crowded = is_crowded_};
}

void SaveFile::finish(Frame base) {
  const std::lock_guard lock(mutex_);
  base.mark = last_mark_;
  set_base(std::make_shared<const Frame>(std::move(base)));
}

void SaveFile::give_up(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  forget_all();
  report(reason);
}

void SaveFile::close(bool deletes) {
  Lock lock(mutex_);
  is_closed_ = may_try_draft_ = true;
  if (deletes) {
    forget_all();
    is_deleting_ = may_have_file_ || host_.confirm_after == ConfirmAfter::flush;
    // Its last players have left. Their goodbyes wait for the deletion only if they must outlast a loss of power.
    if (host_.confirm_after == ConfirmAfter::write) dismiss(embargo_);
  }
  end_turn(lock);
}

void SaveFile::run(Chore chore) {
  Lock lock(mutex_);
  Phase& phase = chores_.at(static_cast<std::size_t>(chore));
  phase = Phase::running;
  if (!is_due(chore)) {
    // The reason for it has gone.
  } else if (chore == Chore::append) {
    append(lock);
  } else if (chore == Chore::compact) {
    compact(lock);
  } else if (is_deleting_) {
    remove(lock);
  } else if (needs_draft()) {
    write_draft(lock);
  } else {
    flush(lock);
  }
  phase = Phase::idle;
  end_turn(lock);
}

void SaveFile::end_turn(Lock& lock) {
  schedule();
  if (!is_finished()) return;
  // The host may forget this file, and stop, as soon as it finds that it is done.
  const std::shared_ptr<SaveFile> self = shared_from_this();
  dismiss(earlier_embargo_);
  dismiss(embargo_);
  lock.unlock();
  host_.on_done(room_);
}

void SaveFile::save_soon() {
  const std::lock_guard lock(mutex_);
  is_asked_for_state_ = is_flush_due_ = may_try_draft_ = true;
  schedule();
}

std::optional<SavedRoom> SaveFile::read_memory() const {
  Lock lock(mutex_);
  if (!base_) return std::nullopt;
  const Shared base = base_;
  const std::deque<Shared> steps = steps_;
  lock.unlock();
  return read(*base, steps);
}

SavedRoom SaveFile::read(const Frame& base, const std::deque<Shared>& steps) const {
  std::vector<Bytes> frames;
  frames.reserve(steps.size());
  for (const Shared& step : steps) frames.emplace_back(step->bytes);
  return read_save(base.bytes, frames, host_.schema);
}

bool SaveFile::is_deleting() const {
  const std::lock_guard lock(mutex_);
  return is_deleting_;
}

bool SaveFile::is_closed() const {
  const std::lock_guard lock(mutex_);
  return is_closed_;
}

bool SaveFile::is_done() const {
  const std::lock_guard lock(mutex_);
  return is_finished();
}

std::string SaveFile::why_unsaved() const {
  const std::lock_guard lock(mutex_);
  return file_ && file_->waiting.empty() && is_flushed() ? "" : error_;
}

bool SaveFile::is_flushed() const { return file_->flushed == file_->size; }

bool SaveFile::needs_draft() const { return base_ && may_try_draft_ && (!file_ || file_->base.lock() != base_); }

std::size_t SaveFile::max_backlog_bytes() const {
  return std::max(min_backlog_bytes, max_backlog_bases * base_->bytes.size());
}

// It allows for one more state, and for a world that has lost entities since its base.
void SaveFile::weigh() {
  const std::size_t next_state_bytes = last_state_ ? last_state_->bytes.size() : 0;
  auto world_bytes = static_cast<double>(base_->bytes.size());
  if (last_state_ && last_state_->entities < base_->entities)
    world_bytes *= static_cast<double>(last_state_->entities) / static_cast<double>(base_->entities);
  const double growth = std::max(world_bytes * max_growth, static_cast<double>(host_.min_growth_bytes));
  is_too_long_ = static_cast<double>(base_->bytes.size() + steps_bytes_ + next_state_bytes) > world_bytes + growth;
  is_crowded_ = steps_bytes_ > max_backlog_bytes();
}

bool SaveFile::is_due(Chore chore) const {
  if (chore == Chore::append)
    return (file_ && !file_->waiting.empty() && (is_append_due_ || is_closed_)) || (draft_ && draft_->flushed != 0);
  if (chore == Chore::compact) return !is_closed_ && last_state_ && is_too_long_;
  const bool needs_flush = file_ && (is_closed_ ? !is_flushed() : is_flush_due_);
  return !draft_ && (is_deleting_ || needs_draft() || needs_flush);
}

bool SaveFile::is_finished() const {
  return is_closed_ && std::ranges::count(chores_, Phase::running) == 0 &&
         std::ranges::none_of(all_chores, [this](Chore chore) { return is_due(chore); });
}

void SaveFile::schedule() {
  for (const Chore chore : all_chores) {
    Phase& phase = chores_.at(static_cast<std::size_t>(chore));
    if (phase != Phase::idle || !is_due(chore)) continue;
    phase = Phase::posted;
    host_.post(chore, weak_from_this());
  }
}

void SaveFile::set_base(Shared base) {
  base_ = std::move(base);
  for (; !steps_.empty() && steps_.front()->mark <= base_->mark; steps_.pop_front())
    steps_bytes_ -= step_header_bytes + steps_.front()->bytes.size();
  if (last_state_ && last_state_->mark <= base_->mark) last_state_.reset();
  weigh();
}

void SaveFile::forget_all() {
  base_ = last_state_ = nullptr;
  steps_.clear();
  steps_bytes_ = 0;
  is_too_long_ = is_crowded_ = false;
  file_.reset();
  if (draft_) give_up_draft();
}

// It stays until a chore has deleted its file, so that no other draft is begun under the same name.
void SaveFile::give_up_draft() {
  draft_->is_given_up = true;
  draft_->waiting.clear();
}

// A failure is logged when it begins and when it ends, and counted in between.
void SaveFile::report(const std::string& error) {
  if (!error.empty()) ++host_.counters.save_failures;
  if (error == error_) return;
  if (!error.empty()) {
    const char* outcome = file_ ? "its save cannot be compacted" : "not saved, and play goes on";
    spdlog::error("room {}: {}: {}", room_, is_deleting_ ? "its save is left behind" : outcome, error);
  } else if (base_) {
    spdlog::info("room {}: saving works again", room_);
  }
  host_.counters.note_storage_error(!error_.empty(), !error.empty());
  error_ = error;
}

void SaveFile::confirm(Mark mark, Lock& lock) {
  safe_mark_ = std::max(safe_mark_, mark);
  const std::array embargoes{earlier_embargo_, embargo_};
  if (earlier_embargo_ && base_ && mark >= base_->mark) earlier_embargo_.reset();
  lock.unlock();
  for (const auto& embargo : embargoes) {
    if (embargo) embargo->lift(mark);
  }
  lock.lock();
}

void SaveFile::dismiss(std::shared_ptr<host::Embargo>& embargo) const {
  if (!embargo) return;
  host_.confirm_after == ConfirmAfter::write ? embargo->lift(every_mark) : embargo->discard(every_mark);
  embargo.reset();
}

}  // namespace tickflock::storage
