#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/host/room/room.hpp"
#include "server/host/storage/chore_threads.hpp"
#include "server/host/storage/folder_keeper.hpp"
#include "server/host/storage/real_folder.hpp"

namespace tickflock::storage {

/// A server's data folder: it knows which rooms are saved there, loads them, and gives each open room a Journal.
///
/// Nothing is kept of a room that has closed and is written. Its save is read from the disk when someone joins it.
class Saver {
 public:
  struct Options {
    std::string folder;
    Duration interval = std::chrono::milliseconds(500);
    bool discard_unknown = false;
    ConfirmAfter confirm_after = ConfirmAfter::write;
    /// As for an Embargo.
    std::function<void()> after_sending = [] {};
  };

  /// Takes the folder and checks all its saves, changing nothing. Throws an error that names a file that is unfit.
  Saver(Options options, const detail::GameDefinition& game, DiskWatch& disk, host::Counters& counters);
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
  /// A room as it was last saved, or null. Sessions that can no longer be resumed have left it.
  [[nodiscard]] std::unique_ptr<host::RoomState> load(const std::string& room, const RoomSettings& settings);
  /// Saves a room that has not ticked yet from now on, and deletes the save when the room has emptied.
  void follow(host::Room& room, bool loaded);
  /// How many rooms it keeps anything in memory for.
  [[nodiscard]] std::size_t rooms_held() const;
  /// Has every room write a state after its next tick, whatever the interval is.
  void save_soon();

  /// Waits until the disk has the rooms that have closed. Throws if one that the stop closed could not be written.
  void flush();

 private:
  /// Nothing if there is no such file.
  [[nodiscard]] std::optional<SavedRoom> read(const std::string& room) const;
  [[nodiscard]] std::optional<SavedRoom> find(const std::string& room, bool may_have_save);
  void note_unopened(const std::string& room, const SavedRoom& saved);
  [[nodiscard]] std::shared_ptr<Folder> current_folder();
  void note_closing(const std::string& room, Reason reason, bool deletes, bool has_begun);
  void forget_if_done(const std::string& room);
  /// With the lock held.
  void share_disk();
  [[nodiscard]] ChoreThreads& threads_for(SaveFile::Chore chore) {
    return threads_.at(static_cast<std::size_t>(chore));
  }

  Options options_;
  const detail::GameDefinition& game_;
  DiskWatch& disk_;
  host::Counters& counters_;
  DataDir folder_;
  SaveFile::Host host_;
  std::vector<std::string> unfinished_;

  mutable std::mutex mutex_;
  std::condition_variable forgot_;
  /// Read at the start, and opened straight after.
  std::optional<SavedRoom> first_main_;
  /// The other rooms that had a save at the start, with their sessions, until they open.
  std::map<std::string, std::set<host::SessionKey>> unopened_;
  /// Those that were there at the start, and up to a limit those that failed rooms have left since.
  std::set<std::string> known_saves_;
  /// The unfinished rooms that had no session left, until they open. They wait for no player.
  std::set<std::string> deserted_;
  Time resumable_until_ = Time::max();
  /// Some room has closed and kept its save. There is no limit to those, so not all of their names are kept.
  bool saves_left_behind_ = false;
  /// Of the rooms that are open, or that have closed and have chores left.
  std::map<std::string, std::shared_ptr<SaveFile>> files_;
  std::shared_ptr<RealFolder> current_folder_;
  bool is_stopping_ = false;
  std::string failure_;

  // Their threads use all the above.
  FolderKeeper keeper_;
  /// In the order of SaveFile::Chore.
  std::array<ChoreThreads, 3> threads_;
};

}  // namespace tickflock::storage
