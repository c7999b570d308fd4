#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "server/host/room/room.hpp"
#include "server/host/storage/folder_keeper.hpp"

namespace tickflock::storage {

/// Keeps every room's save up to date. A room's thread only copies its state; threads of this class do the rest.
///
/// A room has at most one copy waiting and one being written, so a slow disk costs freshness and no memory. Nothing is
/// kept of a room that has closed: its save is read from the disk when someone joins it.
class Saver {
 public:
  struct Options {
    std::string folder;
    Duration interval = std::chrono::milliseconds(500);
    bool discard_unknown = false;
  };

  /// Takes the folder and checks all its saves, changing nothing. Throws an error that names a file that is unfit.
  Saver(Options options, const Schema& schema, DiskWatch& disk, host::Counters& counters);
  ~Saver();

  [[nodiscard]] std::string identity(const std::function<std::string()>& generate) {
    return keeper_.identity(generate);
  }
  [[nodiscard]] std::string file_of(const std::string& room) const { return folder_.save_file(room); }
  /// The rooms besides `main` whose saves cannot wait for a player: they have jobs, are closing, or are the operator's.
  [[nodiscard]] const std::vector<std::string>& unfinished_rooms() const { return unfinished_; }

  // From any thread.

  /// The sessions in the saves that were there at the start can be resumed until then.
  void let_sessions_resume_until(Time end);
  /// Whether one of those waits in a room that has not opened yet. It does not touch the disk.
  [[nodiscard]] bool has_session(const std::string& room, const host::SessionKey& key) const;
  /// Whether a room had a save at the start, which has not been deleted since. Likewise.
  [[nodiscard]] bool has_room(const std::string& room) const;
  /// A room's last save, or null. Sessions that can no longer be resumed have left it.
  [[nodiscard]] std::unique_ptr<host::RoomState> load(const std::string& room);
  /// Saves a room as it ticks and when the server stops, and deletes the save when the room has emptied.
  [[nodiscard]] std::unique_ptr<host::Room::Observer> observer(const std::string& room, bool loaded);
  /// How many rooms it keeps a copy or a job for.
  [[nodiscard]] std::size_t rooms_held() const;
  /// Has every room saved after its next tick, whatever the interval is.
  void save_soon() { ++requests_to_save_; }

  /// Waits until the disk has all that is queued. Throws if a room's last save could not be written.
  void flush();

 private:
  class RoomObserver;
  using State = std::unique_ptr<host::RoomState>;

  /// A state to write, or with none, a save to delete.
  struct Job {
    State state;
    Time due;
  };

  /// What is kept for a room that is open, or whose last job is not done.
  struct Shelf {
    /// The last copy, whose memory the next one reuses.
    State spare;
    std::optional<Job> waiting;
    bool writing = false;
    bool may_have_file = false;
    /// The room has failed or emptied, so the shelf goes when its jobs are done.
    bool abandoned = false;
    /// The file, if there is one, is that of an earlier room of this name, and is about to be deleted.
    bool deleting = false;
    /// Why the last job failed.
    std::string error;
  };
  /// What stays on the disk of a room that has closed.
  enum class Leave : std::uint8_t { nothing, file, newest_copy };
  using Shelves = std::map<std::string, Shelf>;

  /// Null if there is no such file.
  [[nodiscard]] State read(const std::string& room) const;
  /// Returns what went wrong, if anything did.
  [[nodiscard]] std::string write(const std::string& room, const Job& job);
  /// Null if the room's last copy is not written yet, unless `now`.
  State borrow(const std::string& room, bool now);
  void submit(const std::string& room, Job job);
  void abandon(const std::string& room, Leave leave);
  void work();

  // With the lock held.
  void queue(Shelves::iterator shelf, Job job);
  void forget(Shelves::iterator shelf);
  void carry_out(Shelves::iterator shelf, std::unique_lock<std::mutex>& lock);
  void report(const std::string& room, Shelf& shelf, const Job& job, std::string error);

  const Options options_;
  const Schema& schema_;
  DiskWatch& disk_;
  host::Counters& counters_;
  std::atomic<std::uint64_t> requests_to_save_ = 0;
  DataDir folder_;
  FolderKeeper keeper_;
  std::vector<std::string> unfinished_;

  mutable std::mutex mutex_;
  std::condition_variable wake_, idle_;
  /// Read at the start, and opened straight after.
  State first_main_;
  /// The other rooms that had a save at the start, with their sessions, until they open.
  std::map<std::string, std::set<host::SessionKey>> unopened_;
  std::set<std::string> saved_at_start_;
  /// The unfinished rooms that had no session left, until they open. They wait for no player.
  std::set<std::string> deserted_;
  Time resumable_until_ = Time::max();
  /// Some room has closed and kept its save. Their names are not kept, since there is no limit to them.
  bool saves_left_behind_ = false;
  Shelves shelves_;
  /// Each room that has a job waiting and none being written, once.
  std::deque<Shelves::iterator> queue_;
  unsigned writing_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tickflock::storage
