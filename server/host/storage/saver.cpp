#include "server/host/storage/saver.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/host/storage/journal.hpp"
#include "server/host/storage/recovery.hpp"
#include "server/os/threads.hpp"

namespace tickflock::storage {
namespace {

using Chore = SaveFile::Chore;

/// Threads that flush mostly wait for the disk, which takes several rooms' files in one go. Each has one file open.
constexpr unsigned upkeep_threads = 8;
constexpr unsigned max_append_threads = 32;
/// So that a large world holds up no small one.
constexpr unsigned compacting_threads = 2;

// A few rooms get the disk at once. Many share it, since they would spend more on it than on waiting a little.
constexpr Duration gathering_time_per_room = std::chrono::microseconds(40);
constexpr Duration max_gathering_time = std::chrono::milliseconds(8);
constexpr double flushes_per_second = 25;

/// They also send the packets that have waited for them.
unsigned append_threads(ConfirmAfter confirm_after) {
  return confirm_after == ConfirmAfter::flush ? max_append_threads
                                              : std::clamp(os::usable_cores(), 2U, max_append_threads);
}

}  // namespace

Saver::Saver(Options options, const detail::GameDefinition& game, DiskWatch& disk, host::Counters& counters)
    : options_(std::move(options)),
      game_(game),
      disk_(disk),
      counters_(counters),
      folder_(options_.folder),
      host_{.schema = *game.schema,
            .counters = counters,
            .confirm_after = options_.confirm_after,
            .folder = [this] { return current_folder(); },
            .post = [this](Chore chore, std::weak_ptr<SaveFile> file) { threads_for(chore).post(std::move(file)); },
            .on_done = [this](const std::string& room) { forget_if_done(room); }},
      keeper_(folder_, disk, counters, [this] { save_soon(); }),
      threads_{{{"journal", append_threads(options_.confirm_after), Chore::append},
                {"compactor", compacting_threads, Chore::compact},
                {"saver", upkeep_threads, Chore::upkeep}}} {
  for (const std::string& room : folder_.rooms()) {
    std::optional<SavedRoom> saved = read(room);
    if (!saved) throw std::runtime_error(file_of(room) + ": it leads to no file; move it out of the folder");
    if (room == host::main_room) {
      first_main_ = std::move(saved);
    } else {
      note_unopened(room, *saved);
    }
  }
  folder_.remove_leftovers();
}

// A chore of one kind may post one of another, so none of the queues goes before all the threads have ended.
Saver::~Saver() {
  for (ChoreThreads& threads : threads_) threads.stop();
}

void Saver::note_unopened(const std::string& room, const SavedRoom& saved) {
  std::set<host::SessionKey>& keys = unopened_[room];
  for (const host::SessionState& session : saved.newest_sessions()) {
    if (!session.is_on_its_way_out) keys.insert(session.key);
  }
  if (saved.state.is_unfinished()) unfinished_.push_back(room);
  if (saved.state.is_unfinished() && keys.empty()) deserted_.insert(room);
  known_saves_.insert(room);
}

std::optional<SavedRoom> Saver::read(const std::string& room) const {
  const DiskWatch::Wait wait(disk_, file_of(room));
  if (!std::filesystem::exists(file_of(room))) return std::nullopt;
  std::set<std::string> discarded;
  SavedRoom saved = read_file(file_of(room), [&](std::istream& in) {
    try {
      return read_save(in, *game_.schema, options_.discard_unknown ? &discarded : nullptr);
    } catch (const UnknownValue& error) {
      throw BadFile(std::string(error.what()) + "; to open it without that, for good, give --discard-unknown");
    }
  });
  if (!discarded.empty()) spdlog::warn("room {}: discarded from its save: {}", room, fmt::join(discarded, ", "));
  return saved;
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
  return known_saves_.contains(room);
}

std::optional<SavedRoom> Saver::find(const std::string& room, bool may_have_save) {
  std::unique_lock lock(mutex_);
  if (room == host::main_room && first_main_) return std::exchange(first_main_, std::nullopt);
  const auto found = files_.find(room);
  const std::shared_ptr<SaveFile> earlier = found != files_.end() ? found->second : nullptr;
  lock.unlock();
  if (earlier && earlier->is_deleting()) return std::nullopt;
  if (std::optional<SavedRoom> saved = earlier ? earlier->read_memory() : std::nullopt) return saved;
  // While the folder is away, a new world must not take the place of one that is in it.
  if (may_have_save) keeper_.require_folder();
  return read(room);
}

std::unique_ptr<host::RoomState> Saver::load(const std::string& room, const RoomSettings& settings) {
  std::unique_lock lock(mutex_);
  const bool is_unopened = unopened_.contains(room);
  const bool sessions_wait =
      (is_unopened && Clock::now() < resumable_until_) || (room == host::main_room && first_main_);
  const bool may_have_save = is_unopened || saves_left_behind_;
  lock.unlock();
  std::optional<SavedRoom> saved = find(room, may_have_save);
  lock.lock();
  unopened_.erase(room);
  lock.unlock();
  if (!saved) return nullptr;

  if (saved->torn_bytes != 0)
    spdlog::warn("{}: its last {} bytes were never finished, and are left out", file_of(room), saved->torn_bytes);
  auto [state, loss] = recover(std::move(*saved), game_, room, settings);
  if (loss) {
    ++counters_.rerun_failures;
    spdlog::error("room {}: {}", room, *loss);
  }
  // Their time is up, or their room failed. Then they were told so, or they would send its last command again.
  if (!sessions_wait) {
    for (const host::SessionState& session : std::exchange(state.sessions, {}))
      state.inputs.add(detail::InputQueue::Kind::left, {session.player, ++state.last_arrival, 0});
    state.shown_until = 0;
  }
  return std::make_unique<host::RoomState>(std::move(state));
}

void Saver::follow(host::Room& room, bool loaded) {
  const std::string& name = room.name();
  std::unique_lock lock(mutex_);
  std::shared_ptr<SaveFile>& place = files_[name];
  if (!place) place = std::make_shared<SaveFile>(host_, name, folder_.save_file(name).filename());
  const std::shared_ptr<SaveFile> file = place;
  file->open(loaded);
  share_disk();
  const bool awaits_players = loaded && deserted_.erase(name) == 0;
  lock.unlock();
  const auto on_closing = [this, name](Reason reason, bool deletes, bool has_begun) {
    note_closing(name, reason, deletes, has_begun);
  };
  try {
    room.observe(std::make_unique<Journal>(
        room, file, host_, Journal::Options{options_.interval, awaits_players, options_.after_sending, on_closing}));
  } catch (...) {
    on_closing(Reason::room_failed, false, false);
    file->close(false);
    throw;
  }
}

void Saver::share_disk() {
  const auto rooms = static_cast<Duration::rep>(files_.size());
  host_.flush_interval = from_seconds(static_cast<double>(rooms) / flushes_per_second);
  if (options_.confirm_after == ConfirmAfter::write)
    threads_for(Chore::append).set_gathering_time(std::min(rooms * gathering_time_per_room, max_gathering_time));
}

std::size_t Saver::rooms_held() const {
  const std::lock_guard lock(mutex_);
  return files_.size();
}

void Saver::save_soon() {
  const std::lock_guard lock(mutex_);
  for (const auto& [room, file] : files_) file->save_soon();
}

std::shared_ptr<Folder> Saver::current_folder() {
  std::shared_ptr<const File> folder = keeper_.require_folder();
  const std::lock_guard lock(mutex_);
  if (!current_folder_ || !current_folder_->is(folder))
    current_folder_ = std::make_shared<RealFolder>(std::move(folder), disk_, [this] { keeper_.sync_soon(); });
  return current_folder_;
}

void Saver::note_closing(const std::string& room, Reason reason, bool deletes, bool has_begun) {
  constexpr std::size_t max_known_saves = 100'000;
  const std::lock_guard lock(mutex_);
  if (deletes) known_saves_.erase(room);
  if (!deletes && has_begun && known_saves_.size() < max_known_saves) known_saves_.insert(room);
  saves_left_behind_ = saves_left_behind_ || !deletes;
  is_stopping_ = is_stopping_ || reason == Reason::stopping;
}

void Saver::forget_if_done(const std::string& room) {
  const std::lock_guard lock(mutex_);
  const auto found = files_.find(room);
  if (found == files_.end() || !found->second->is_done()) return;
  if (const std::string why = found->second->why_unsaved(); !why.empty()) {
    const std::string failure = "the room " + room + " is not saved as it ended: " + why;
    if (is_stopping_) {
      failure_ = failure;
    } else {
      spdlog::error("{}", failure);
    }
  }
  files_.erase(found);
  share_disk();
  forgot_.notify_all();
}

void Saver::flush() {
  std::unique_lock lock(mutex_);
  forgot_.wait(lock,
               [&] { return std::ranges::none_of(files_, [](const auto& each) { return each.second->is_closed(); }); });
  const std::string failure = failure_;
  lock.unlock();
  keeper_.sync();
  if (!failure.empty()) throw std::runtime_error(failure);
}

}  // namespace tickflock::storage
