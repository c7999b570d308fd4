#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "server/host/storage/data_dir.hpp"
#include "server/host/storage/disk_watch.hpp"

namespace tickflock::storage {

/// Keeps the data folder locked, and the server's identity in it, even if someone replaces or empties the folder.
/// It looks once a second, and whenever it is asked.
class FolderKeeper {
 public:
  /// `on_retaken` is called when a new folder has taken the old one's place, and so has no saves yet.
  FolderKeeper(DataDir& folder, DiskWatch& disk, host::Counters& counters, std::function<void()> on_retaken);

  /// The stored certificate and key, or else those that `generate` makes, which are stored as soon as they can be.
  [[nodiscard]] std::string identity(const std::function<std::string()>& generate);
  /// The folder at its path. Throws unless that is this server's to write in. From any thread.
  std::shared_ptr<const File> require_folder();
  /// Waits until the disk has the folder's names as they are now.
  void sync();
  /// Has that done when it next looks, once for all the rooms that ask meanwhile.
  void sync_soon() { is_sync_due_ = true; }

 private:
  void run(const std::stop_token& stop);
  void look();
  // With the lock held.
  [[nodiscard]] bool may_be_another_servers() const;
  void retake_if_replaced();
  void store_identity();
  void report(std::string error);

  DataDir& folder_;
  DiskWatch& disk_;
  host::Counters& counters_;
  std::function<void()> on_retaken_;

  std::mutex mutex_;
  /// Empty if the server has a certificate of its own.
  std::string identity_;
  std::string error_;
  std::atomic<bool> is_sync_due_ = false;
  std::jthread thread_;
};

}  // namespace tickflock::storage
