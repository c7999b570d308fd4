#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/host/storage/file.hpp"
#include "server/host/storage/save_format.hpp"

namespace tickflock::storage {

/// The folder of --data-dir, which this process has to itself. Everything here throws an error that names the path.
class DataDir {
 public:
  /// Makes it if there is none.
  explicit DataDir(std::filesystem::path path);

  [[nodiscard]] std::filesystem::path identity_file() const { return path_ / "server.identity"; }
  /// A capital is written as + and the small letter, since some file systems would take two rooms for one.
  [[nodiscard]] std::filesystem::path save_file(const std::string& room) const;
  /// Those that have a save, in order.
  [[nodiscard]] std::vector<std::string> rooms() const;

  /// Whenever the process or the machine stops, the file is the old one or the new one, whole.
  static void replace(const std::filesystem::path& file, const Contents& contents);
  /// Deletes what replace() was in the middle of when an earlier server was killed.
  void remove_leftovers() const;
  /// Waits until the disk has the folder's names as they are now.
  void sync() const { folder_.sync(); }

 private:
  std::filesystem::path path_;
  File folder_;
};

}  // namespace tickflock::storage
