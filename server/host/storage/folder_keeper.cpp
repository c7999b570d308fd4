#include "server/host/storage/folder_keeper.hpp"

#include <spdlog/spdlog.h>

#include "server/host/storage/save_format.hpp"
#include "server/os/pause.hpp"
#include "server/os/threads.hpp"

namespace tickflock::storage {
namespace {

constexpr auto look_interval = std::chrono::seconds(1);

}  // namespace

FolderKeeper::FolderKeeper(DataDir& folder, DiskWatch& disk, host::Counters& counters, std::function<void()> on_retaken)
    : folder_(folder),
      disk_(disk),
      counters_(counters),
      on_retaken_(std::move(on_retaken)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::string FolderKeeper::identity(const std::function<std::string()>& generate) {
  const bool stored = std::filesystem::exists(folder_.identity_file());
  std::string pem = stored ? read_file(folder_.identity_file(), read_identity) : generate();
  {
    const std::lock_guard lock(mutex_);
    identity_ = pem;
  }
  look();
  return pem;
}

std::shared_ptr<const File> FolderKeeper::require_folder() {
  const DiskWatch::Wait wait(disk_, folder_.path());
  const std::lock_guard lock(mutex_);
  retake_if_replaced();
  store_identity();
  return folder_.locked();
}

void FolderKeeper::sync() {
  const DiskWatch::Wait wait(disk_, folder_.path());
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const File> folder = folder_.locked();
  lock.unlock();
  folder->sync();
}

void FolderKeeper::run(const std::stop_token& stop) {
  os::name_thread("folder");
  while (os::pause(stop, look_interval)) look();
}

void FolderKeeper::look() {
  try {
    require_folder();
    if (is_sync_due_.exchange(false)) sync();
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    report(std::string("nothing can be saved: ") + error.what());
  }
}

// Only a generated certificate shows whose a folder is. Without one, any save in it may be another server's.
bool FolderKeeper::may_be_another_servers() const {
  const std::filesystem::path file = folder_.identity_file();
  if (!identity_.empty() && std::filesystem::exists(file)) return read_file(file, read_identity) != identity_;
  return std::filesystem::exists(folder_.path()) && !folder_.rooms().empty();
}

void FolderKeeper::retake_if_replaced() {
  if (folder_.locked()->in_place()) return;
  if (may_be_another_servers()) {
    throw std::runtime_error(folder_.path().string() +
                             ": the folder has been replaced by one that may be another server's; put back the old "
                             "one, or an empty one");
  }
  folder_.take_again();
  spdlog::warn("the folder {} was replaced, so the new one is locked and filled again", folder_.path().string());
  on_retaken_();
}

// Rooms are worth saving even without it, so a failure here is only reported.
void FolderKeeper::store_identity() {
  try {
    if (!identity_.empty() && !std::filesystem::exists(folder_.identity_file())) folder_.store_identity(identity_);
    report("");
  } catch (const std::exception& error) {
    report(std::string("the certificate is not saved yet: ") + error.what());
  }
}

void FolderKeeper::report(std::string error) {
  if (!error.empty() && error != error_) spdlog::error("{}", error);
  counters_.note_storage_error(!error_.empty(), !error.empty());
  error_ = std::move(error);
}

}  // namespace tickflock::storage
