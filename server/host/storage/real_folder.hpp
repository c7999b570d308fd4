#pragma once

#include <functional>
#include <memory>

#include "server/host/storage/disk_watch.hpp"
#include "server/host/storage/file.hpp"
#include "server/host/storage/folder.hpp"

namespace tickflock::storage {

/// A folder on the disk, wherever it is moved. It keeps no file open between two calls, so rooms take none of the
/// process's limited number.
class RealFolder final : public Folder {
 public:
  /// `on_new_names` is called after a file is renamed or deleted.
  RealFolder(std::shared_ptr<const File> folder, DiskWatch& disk, std::function<void()> on_new_names)
      : folder_(std::move(folder)), disk_(disk), on_new_names_(std::move(on_new_names)) {}

  [[nodiscard]] bool is(const std::shared_ptr<const File>& folder) const { return folder == folder_; }

  void create(const std::string& name, std::span<const Bytes> pieces) override;
  void append(const std::string& name, std::uint64_t size, Bytes bytes) override;
  void flush(const std::string& name, std::uint64_t size) override;
  void rename(const std::string& name, const std::string& new_name) override;
  bool remove(const std::string& name) override;
  void flush_names() override;

 private:
  std::shared_ptr<const File> folder_;
  DiskWatch& disk_;
  std::function<void()> on_new_names_;
};

}  // namespace tickflock::storage
