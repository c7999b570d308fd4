#include "server/host/storage/saver.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "server/host/storage/translation.hpp"

namespace tickflock::storage {
namespace {

using namespace std::chrono_literals;

/// They mostly wait for the disk, which takes several rooms' files in one flush.
constexpr unsigned writing_threads = 8;
/// With the usual interval and a tick, this keeps a save within a second of its room.
constexpr auto max_delay = 450ms;

}  // namespace

class Saver::RoomObserver final : public host::Room::Observer {
 public:
  RoomObserver(Saver& saver, std::string room, bool awaits_players)
      : saver_(saver), room_(std::move(room)), unvisited_save_(awaits_players) {}

  void ticked(const host::Room& room, Time now) override {
    if (room.connected() != 0 || room.is_closing()) unvisited_save_ = false;
    if (!room.simulation().stage().match.jobs.empty()) has_had_jobs_ = true;
    const std::uint64_t requests = saver_.requests_to_save_;
    if (now < next_ && requests == requests_met_) return;
    has_ticked_ = true;
    if (!due_) due_ = now;
    if (!save(room, false)) return;
    next_ = now + saver_.options_.interval;
    requests_met_ = requests;
    due_.reset();
  }

  void closing(const host::Room& room, Reason reason) override {
    due_ = Clock::now();
    if (reason == Reason::stopping) {
      if (has_ticked_ || room_ == host::main_room) save(room, true);  // nobody has entered a room that has not ticked
    } else if (reason == Reason::no_room && !unvisited_save_) {
      saver_.abandon(room_, Leave::nothing);
    } else if (reason == Reason::no_room && has_had_jobs_) {
      save(room, true);  // or they would be run again
      saver_.abandon(room_, Leave::newest_copy);
    } else {
      saver_.abandon(room_, Leave::file);
    }
  }

 private:
  bool save(const host::Room& room, bool now) {
    State state = saver_.borrow(room_, now);
    if (!state) return false;
    room.capture(*state);
    saver_.submit(room_, {std::move(state), *due_});
    return true;
  }

  Saver& saver_;
  std::string room_;
  Time next_;
  std::optional<Time> due_;
  std::uint64_t requests_met_ = 0;
  bool has_ticked_ = false, has_had_jobs_ = false;
  /// It opened from a save for its jobs, or for someone who was then turned away. That is no reason to give the world
  /// up.
  bool unvisited_save_;
};

Saver::Saver(Options options, const Schema& schema, DiskWatch& disk, host::Counters& counters)
    : options_(std::move(options)),
      schema_(schema),
      disk_(disk),
      counters_(counters),
      folder_(options_.folder),
      keeper_(folder_, disk, counters, [this] { save_soon(); }) {
  for (const std::string& room : folder_.rooms()) {
    State state = read(room);
    if (!state) throw std::runtime_error(file_of(room) + ": it leads to no file; move it out of the folder");
    if (room == host::main_room) {
      first_main_ = std::move(state);
    } else {
      std::set<host::SessionKey>& keys = unopened_[room];
      for (const host::SessionState& session : state->sessions) keys.insert(session.key);
      if (state->is_unfinished()) unfinished_.push_back(room);
      if (state->is_unfinished() && keys.empty()) deserted_.insert(room);
      saved_at_start_.insert(room);
    }
  }
  folder_.remove_leftovers();
  for (unsigned count = 0; count < writing_threads; ++count) threads_.emplace_back([this] { work(); });
}

Saver::~Saver() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  wake_.notify_all();
}

Saver::State Saver::read(const std::string& room) const {
  const DiskWatch::Wait wait(disk_, folder_.save_file(room));
  if (!std::filesystem::exists(folder_.save_file(room))) return nullptr;
  std::set<std::string> discarded;
  State state = read_file(folder_.save_file(room), [&](std::istream& in) {
    try {
      return std::make_unique<host::RoomState>(read_save(in, schema_, options_.discard_unknown ? &discarded : nullptr));
    } catch (const UnknownValue& error) {
      throw BadFile(std::string(error.what()) + "; to open it without that, for good, give --discard-unknown");
    }
  });
  if (!discarded.empty()) spdlog::warn("room {}: discarded from its save: {}", room, fmt::join(discarded, ", "));
  return state;
}

void Saver::let_sessions_resume_until(Time end) {
  const std::lock_guard lock(mutex_);
  resumable_until_ = end;
}

bool Saver::has_session(const std::string& room, const host::SessionKey& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = unopened_.find(room);
  return found != unopened_.end() && found->second.contains(key) && Clock::now() < resumable_until_;
}

bool Saver::has_room(const std::string& room) const {
  const std::lock_guard lock(mutex_);
  return saved_at_start_.contains(room);
}

std::unique_ptr<host::RoomState> Saver::load(const std::string& room) {
  std::unique_lock lock(mutex_);
  if (room == host::main_room && first_main_) return std::move(first_main_);
  if (const auto shelf = shelves_.find(room); shelf != shelves_.end() && shelf->second.deleting) return nullptr;
  const bool is_unopened = unopened_.contains(room);
  const bool sessions_wait = is_unopened && Clock::now() < resumable_until_;
  const bool may_have_save = is_unopened || saves_left_behind_;
  lock.unlock();

  // While the folder is away, a new world must not take the place of one that is in it.
  if (may_have_save) keeper_.require_folder();
  State state = read(room);
  lock.lock();
  unopened_.erase(room);
  lock.unlock();
  if (!state || sessions_wait) return state;
  // Their time is up, or their room failed. Then they were told so, or they would send its last command again.
  for (const host::SessionState& session : std::exchange(state->sessions, {}))
    state->inputs.add(detail::InputQueue::Kind::left, {session.player, ++state->last_arrival, 0});
  return state;
}

std::unique_ptr<host::Room::Observer> Saver::observer(const std::string& room, bool loaded) {
  const std::lock_guard lock(mutex_);
  Shelf& shelf = shelves_[room];
  shelf.abandoned = false;
  shelf.may_have_file = shelf.may_have_file || loaded;
  return std::make_unique<RoomObserver>(*this, room, loaded && deserted_.erase(room) == 0);
}

std::size_t Saver::rooms_held() const {
  const std::lock_guard lock(mutex_);
  return shelves_.size();
}

Saver::State Saver::borrow(const std::string& room, bool now) {
  const std::lock_guard lock(mutex_);
  Shelf& shelf = shelves_.at(room);
  if (!now && (shelf.waiting || shelf.writing)) return nullptr;
  return shelf.spare ? std::move(shelf.spare) : std::make_unique<host::RoomState>();
}

void Saver::submit(const std::string& room, Job job) {
  const std::lock_guard lock(mutex_);
  queue(shelves_.find(room), std::move(job));
}

void Saver::queue(Shelves::iterator shelf, Job job) {
  Shelf& own = shelf->second;
  if (!own.waiting && !own.writing) queue_.push_back(shelf);
  own.deleting = !job.state;
  own.waiting = std::move(job);
  wake_.notify_one();
}

// A copy that still waits is dropped unless it is asked for, so that rooms which come and go while the disk hangs leave
// nothing behind.
void Saver::abandon(const std::string& room, Leave leave) {
  const std::lock_guard lock(mutex_);
  const auto shelf = shelves_.find(room);
  Shelf& own = shelf->second;
  const bool delete_save = leave == Leave::nothing;
  own.abandoned = true;
  if (delete_save) saved_at_start_.erase(room);
  saves_left_behind_ = saves_left_behind_ || (own.may_have_file && !delete_save);
  if (own.waiting && own.waiting->state && leave != Leave::newest_copy) {
    own.waiting.reset();
    std::erase(queue_, shelf);
  }
  if (delete_save && own.may_have_file) queue(shelf, {nullptr, Clock::now()});
  if (!own.waiting && !own.writing) forget(shelf);
  idle_.notify_all();
}

void Saver::forget(Shelves::iterator shelf) {
  counters_.note_storage_error(!shelf->second.error.empty(), false);
  shelves_.erase(shelf);
}

void Saver::work() {
  pthread_setname_np(pthread_self(), "saver");
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const Shelves::iterator shelf = queue_.front();
    queue_.pop_front();
    ++writing_;
    carry_out(shelf, lock);
    --writing_;
    idle_.notify_all();
  }
}

std::string Saver::write(const std::string& room, const Job& job) {
  try {
    const std::shared_ptr<const File> folder = keeper_.require_folder();
    const std::filesystem::path file = folder_.save_file(room);
    const auto contents = job.state ? std::optional(write_save(*job.state, schema_)) : std::nullopt;
    const DiskWatch::Wait wait(disk_, file);
    if (contents) {
      DataDir::replace(*folder, file.filename(), *contents);
    } else if (folder->remove(file.filename())) {
      spdlog::info("room {}: its last session has ended, so its save is deleted", room);
    }
    return {};
  } catch (const std::exception& failure) {
    return failure.what();
  }
}

void Saver::carry_out(Shelves::iterator shelf, std::unique_lock<std::mutex>& lock) {
  auto& [room, own] = *shelf;
  Job job = *std::exchange(own.waiting, std::nullopt);
  own.writing = own.may_have_file = true;
  lock.unlock();
  std::string error = write(room, job);
  lock.lock();
  own.writing = false;
  report(room, own, job, std::move(error));
  if (own.waiting) {
    queue_.push_back(shelf);
  } else if (own.abandoned) {
    forget(shelf);
  } else {
    own.spare = std::move(job.state);
  }
}

// A failure is logged when it begins and when it ends, and counted in between.
void Saver::report(const std::string& room, Shelf& shelf, const Job& job, std::string error) {
  if (!error.empty()) {
    ++counters_.save_failures;
    if (error != shelf.error)
      spdlog::error("room {}: {}: {}", room, job.state ? "not saved, and play goes on" : "its save is left behind",
                    error);
  } else if (job.state) {
    ++counters_.saves;
    if (!shelf.error.empty()) spdlog::info("room {}: saving works again", room);
    if (const Duration delay = Clock::now() - job.due; delay > max_delay) {
      ++counters_.late_saves;
      spdlog::warn("room {}: a save took {:.1f} s, which a crash would add to its loss", room, to_seconds(delay));
    }
  }
  counters_.note_storage_error(!shelf.error.empty(), !error.empty());
  shelf.error = std::move(error);
}

void Saver::flush() {
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [&] { return queue_.empty() && writing_ == 0; });
  std::string failure;
  for (const auto& [room, shelf] : shelves_) {
    if (!shelf.error.empty()) failure = "the room " + room + " is not saved as it ended: " + shelf.error;
  }
  lock.unlock();
  keeper_.sync();
  if (!failure.empty()) throw std::runtime_error(failure);
}

}  // namespace tickflock::storage
