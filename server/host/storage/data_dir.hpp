#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "server/host/storage/file.hpp"
#include "server/host/storage/save_format.hpp"

namespace tickflock::storage {

/// The folder of --data-dir, which this process has to itself. Everything here throws an error that names the path.
class DataDir {
 public:
  /// Makes it if there is none.
  explicit DataDir(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path identity_file() const { return path_ / "server.identity"; }
  /// A capital is written as + and the small letter, since some file systems would take two rooms for one.
  [[nodiscard]] std::filesystem::path save_file(const std::string& room) const;
  /// Those that have a save, in order.
  [[nodiscard]] std::vector<std::string> rooms() const;

  /// Whenever the process or the machine stops, the file is the old one or the new one, whole.
  static void replace(const File& folder, const std::filesystem::path& name, const Contents& contents);
  /// Deletes what replace() was in the middle of when an earlier server was killed.
  void remove_leftovers() const;

  // From one thread at a time.

  /// The folder that was locked. Write through it, since at any moment another may take its place at the path.
  [[nodiscard]] std::shared_ptr<const File> locked() const { return folder_; }
  /// Locks the folder that is at the path now. It makes none, since a volume that is missing may come back.
  void take_again();

 private:
  std::filesystem::path path_;
  std::shared_ptr<const File> folder_;
};

}  // namespace tickflock::storage
