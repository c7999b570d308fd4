// The part of a SaveFile that takes time. The room may do anything while a chore has let go of the lock, so each chore
// keeps hold of what it works on, and afterwards looks whether that still counts.
#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/host/room/failure.hpp"
#include "server/host/storage/save_file.hpp"

namespace tickflock::storage {
namespace {

/// Returns what went wrong, if anything did.
template <class Action>
std::string without_lock(std::unique_lock<std::mutex>& lock, Action action) {
  lock.unlock();
  std::string error = host::failure_of(action).value_or("");
  lock.lock();
  return error;
}

}  // namespace

std::string SaveFile::write_waiting(Target& target, const std::string& name, Lock& lock) {
  const std::vector<Shared> frames = std::exchange(target.waiting, {});
  const std::size_t frame_bytes = std::exchange(target.waiting_bytes, 0);
  if (frames.empty()) return {};
  const bool flushes = host_.confirm_after == ConfirmAfter::flush;
  const std::uint64_t size = target.size;
  const std::uint64_t flushed = target.flushed;
  std::string error = without_lock(lock, [&] {
    Buffer bytes;
    bytes.reserve(frame_bytes + (frames.size() * step_header_bytes));
    for (const Shared& frame : frames) target.framer->add(frame->bytes, flushed, bytes);
    target.folder->append(name, size, bytes);
    if (flushes) target.folder->flush(name, size + bytes.size());
    host_.counters.saved_bytes += bytes.size();
  });
  if (!error.empty()) return error;
  target.size = target.framer->size();
  if (flushes) target.flushed = target.size;
  target.mark = frames.back()->mark;
  has_unflushed_news_ = has_unflushed_news_ || (!flushes && std::ranges::any_of(frames, &Frame::has_news));
  return {};
}

void SaveFile::append(Lock& lock) {
  is_append_due_ = false;
  if (const std::shared_ptr<Target> file = file_; file && !file->waiting.empty()) {
    const auto states = static_cast<std::uint64_t>(std::ranges::count(file->waiting, true, &Frame::is_state));
    const std::string error = write_waiting(*file, name_, lock);
    if (error.empty()) {
      host_.counters.saves += states;
      confirm(file->mark, lock);
    } else if (file == file_) {
      file_.reset();  // it may end in half a frame, so nothing more can follow
      report(error);
    }
  }
  if (draft_ && draft_->flushed != 0) put_draft_in_place(lock);
}

void SaveFile::put_draft_in_place(Lock& lock) {
  Target& draft = *draft_;
  std::string error = write_waiting(draft, draft_name_, lock);
  if (error.empty() && !draft.is_given_up) {
    may_have_file_ = true;
    error = without_lock(lock, [&] {
      draft.folder->rename(draft_name_, name_);
      if (host_.confirm_after == ConfirmAfter::flush) draft.folder->flush_names();
    });
    file_.reset();
  }
  if (draft.is_given_up) return discard_draft(lock);
  if (!error.empty()) {
    may_try_draft_ = false;
    report(error);
    return discard_draft(lock);
  }
  file_ = std::exchange(draft_, nullptr);
  ++host_.counters.saves;
  report("");
  confirm(draft.mark, lock);
}

void SaveFile::discard_draft(Lock& lock) {
  give_up_draft();
  const std::shared_ptr<Folder> folder = draft_->folder;
  // The first error has named the cause, so a second one is dropped.
  if (folder) without_lock(lock, [&] { folder->remove(draft_name_); });
  draft_.reset();
}

void SaveFile::write_draft(Lock& lock) {
  const Shared base = base_;
  const std::deque<Shared> steps = steps_;
  draft_ = std::make_shared<Target>(Target{.base = base, .mark = last_mark_});
  Target& draft = *draft_;
  const std::string error = without_lock(lock, [&] {
    draft.folder = host_.folder();
    SaveFramer& framer = draft.framer.emplace(base->bytes);
    Buffer bytes;
    // All of this is flushed before it is a save, so each frame can vouch for those before it.
    for (const Shared& step : steps) framer.add(step->bytes, framer.size(), bytes);
    draft.folder->create(draft_name_, std::array<Bytes, 3>{framer.head(), base->bytes, bytes});
    draft.folder->flush(draft_name_, framer.size());
    host_.counters.saved_bytes += framer.size();
  });
  if (error.empty()) {
    draft.size = draft.flushed = draft.framer->size();
    is_flush_due_ = has_unflushed_news_ = false;
    unflushed_since_.reset();
    return;
  }
  if (!draft.is_given_up) {
    may_try_draft_ = false;
    report(error);
  }
  discard_draft(lock);
}

void SaveFile::compact(Lock& lock) {
  const Shared base = base_;
  const Shared last = last_state_;
  const std::deque<Shared> steps(steps_.begin(), std::ranges::find(steps_, last) + 1);
  Frame merged{.is_state = true, .entities = last->entities, .mark = last->mark};
  const std::string error =
      without_lock(lock, [&] { merged.bytes = write_base(read(*base, steps).state, host_.schema); });
  if (base != base_) return;
  if (error.empty()) return set_base(std::make_shared<const Frame>(std::move(merged)));
  forget_all();  // or the memory would grow without end
  report(error);
}

void SaveFile::flush(Lock& lock) {
  const std::shared_ptr<Target> file = file_;
  const std::uint64_t size = file->size;
  is_flush_due_ = has_unflushed_news_ = false;
  unflushed_since_.reset();
  bool is_in_place = false;
  const std::string error = without_lock(lock, [&] {
    is_in_place = host_.folder() == file->folder;
    // Where appends flush, a second flush could be told of an error in their place.
    if (is_in_place && host_.confirm_after == ConfirmAfter::write) file->folder->flush(name_, size);
  });
  if (file != file_) return;
  if (is_in_place && error.empty()) {
    file->flushed = std::max(file->flushed, size);
    return;
  }
  file_.reset();  // a kernel forgets what it could not write, so a second flush would only seem to work
  if (!error.empty()) report(error);
}

void SaveFile::remove(Lock& lock) {
  const Mark mark = last_mark_;
  const std::string error = without_lock(lock, [&] {
    const std::shared_ptr<Folder> folder = host_.folder();
    if (folder->remove(name_)) spdlog::info("room {}: its last session has ended, so its save is deleted", room_);
    if (host_.confirm_after == ConfirmAfter::flush) folder->flush_names();
  });
  report(error);
  may_have_file_ = is_deleting_ = false;
  if (error.empty()) confirm(mark, lock);
}

}  // namespace tickflock::storage
