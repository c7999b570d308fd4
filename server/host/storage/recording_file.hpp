#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <thread>

#include "server/host/storage/disk_watch.hpp"
#include "server/host/storage/file.hpp"

namespace tickflock::storage {

/// Appends frames to a recording from a thread of its own. At a limit or a disk's error it says so once and stops,
/// which leaves a file that is cut off and replays as far as it goes.
class RecordingFile {
 public:
  /// An earlier recording at this path becomes PATH.1, or one above the highest such number. Anything else is refused.
  RecordingFile(std::filesystem::path path, std::uint64_t max_bytes, DiskWatch& disk, host::Counters& counters);
  /// Writes what is queued.
  ~RecordingFile();

  // From any thread.
  void append(flatbuffers::DetachedBuffer frame);
  void give_up(std::string_view reason);
  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  void work();

  std::filesystem::path path_;
  std::uint64_t max_bytes_;
  DiskWatch& disk_;
  host::Counters& counters_;
  std::unique_ptr<File> file_;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<flatbuffers::DetachedBuffer> queue_;
  std::uint64_t queued_bytes_ = 0, total_bytes_ = 0;
  bool closing_ = false;
  std::jthread thread_;
};

}  // namespace tickflock::storage
