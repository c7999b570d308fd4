#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

#include "server/host/replay/recording_index.hpp"
#include "server/sim/nobody.hpp"

namespace tickflock::host {

class Scout;

/// How closely a server's scouts may set their bookmarks. They share one of these.
struct BookmarkBudget {
  /// Of a scout's work between two. It bounds the work of a seek, and doubles for the scout that holds most
  /// whenever the memory runs out.
  Duration spacing = std::chrono::milliseconds(50);
  std::size_t max_bytes = std::size_t{1} << 30U;

  /// It guards the rest, and each scout's count of bytes. It is locked before any scout's own.
  std::mutex mutex;
  std::size_t bytes = 0;
  std::vector<Scout*> scouts;
};

/// Runs one recorded room from its start, on a thread of its own and as fast as it can. It finds out how far the room
/// can be watched, and leaves bookmarks on the way from which a seek can start.
class Scout {
 public:
  struct Findings {
    /// The last tick that can be shown, so far.
    Tick reach = 0;
    bool is_done = false;
    /// If that is not the recording's last tick, or is not as it was recorded: why.
    std::optional<std::string> obstacle = std::nullopt;
  };

  /// Throws std::runtime_error if the room does not open. All three must outlive it.
  Scout(const RecordingIndex& recording, const RecordedRoom& room, BookmarkBudget& budget);
  Scout(const Scout&) = delete;
  Scout& operator=(const Scout&) = delete;
  ~Scout();

  [[nodiscard]] Findings findings() const;
  /// The last one at or before this tick. Null if there is none.
  [[nodiscard]] std::shared_ptr<const sim::Bookmark> bookmark_for(Tick tick) const;
  [[nodiscard]] storage::RoomReplay::Origin origin() const { return origin_; }

 private:
  struct Kept {
    std::shared_ptr<const sim::Bookmark> bookmark;
    std::size_t bytes;
  };

  void run(const std::stop_token& stop);
  void follow(const stored::Tick& recorded, const std::stop_token& stop);
  void add_bookmark();
  void drop_every_other_bookmark();

  const RecordingIndex& recording_;
  const RecordedRoom& room_;
  BookmarkBudget& budget_;
  sim::Nobody nobody_;
  std::unique_ptr<storage::RoomReplay> replay_;
  storage::RoomReplay::Origin origin_;
  std::atomic<Duration> spacing_;
  std::size_t bytes_ = 0;
  Time last_bookmark_;

  mutable std::mutex mutex_;
  Findings findings_;
  /// In the order of their ticks.
  std::vector<Kept> bookmarks_;
  std::jthread thread_;
};

/// Where a replay that differs or has thrown must stop. A tick that threw is only half done, so it is never shown.
Scout::Findings findings_of(const storage::RoomReplay& replay);

}  // namespace tickflock::host
