#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "server/host/room/room.hpp"
#include "server/host/storage/data_dir.hpp"

namespace tickflock::storage {

/// Keeps every room's save up to date. A room's thread only copies its state; threads of this class do the rest.
///
/// A room has at most one copy waiting and one being written, so a slow disk costs freshness and no memory.
class Saver {
 public:
  struct Options {
    std::string folder;
    Duration interval = std::chrono::milliseconds(500);
    bool discard_unknown = false;
  };

  /// Takes the folder and reads all its saves, changing nothing. Throws an error that names a file that is unfit.
  Saver(Options options, const Schema& schema, host::Counters& counters);
  ~Saver();

  /// The stored certificate and key, or else those that `generate` makes, which are stored as soon as they can be.
  [[nodiscard]] std::string identity(const std::function<std::string()>& generate);
  /// At the start. Any other saved room waits until someone joins it, since it would end as soon as it opened.
  [[nodiscard]] const std::vector<std::string>& rooms_with_players() const { return rooms_with_players_; }
  [[nodiscard]] std::string file_of(const std::string& room) const { return folder_.save_file(room); }

  // From any thread.

  /// A room's last save, or null. The disk is read only for a room that has failed, whose players have left.
  [[nodiscard]] std::unique_ptr<host::RoomState> load(const std::string& room);
  /// Saves a room as it ticks and when the server stops, and deletes the save when the room has emptied.
  [[nodiscard]] std::unique_ptr<host::Room::Watcher> watcher(const std::string& room);

  /// Waits for what is queued. Throws if a room's last save could not be written.
  void finish();

 private:
  class RoomWatcher;
  using State = std::unique_ptr<host::RoomState>;

  /// A state to write, or with none, a save to delete.
  struct Job {
    State state;
    Time due;
  };

  struct Shelf {
    /// Read at the start, until the room opens.
    State loaded;
    /// The last copy, whose memory the next one reuses.
    State spare;
    std::optional<Job> waiting;
    bool writing = false;
    /// The file is this room's, and not that of an earlier room of its name that is about to be deleted.
    bool saved = false;
    /// Why the last job failed.
    std::string error;
  };

  [[nodiscard]] State read(const std::string& room) const;
  /// Null if the room's last copy is not written yet, unless `now`.
  State borrow(const std::string& room, bool now);
  void submit(const std::string& room, Job job);
  void work();
  void carry_out(const std::string& room, std::unique_lock<std::mutex>& lock);
  void report(const std::string& room, Shelf& shelf, const Job& job, std::string error);
  void store_identity();
  void stop();

  const Options options_;
  const Schema& schema_;
  host::Counters& counters_;
  const DataDir folder_;
  std::vector<std::string> rooms_with_players_;

  std::mutex identity_mutex_;
  std::string unstored_identity_, identity_error_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::map<std::string, Shelf> shelves_;
  /// Each room that has a job waiting and none being written, once.
  std::deque<std::string> queue_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tickflock::storage
