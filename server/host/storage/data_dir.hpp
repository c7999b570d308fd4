#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "server/host/storage/file.hpp"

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

  /// Deletes the drafts of saves that an earlier server was writing when it was killed.
  void remove_leftovers() const;

  // From one thread at a time.

  /// The folder that was locked. Write through it, since at any moment another may take its place at the path.
  [[nodiscard]] std::shared_ptr<const File> locked() const { return folder_; }
  /// Waits until the disk has it. Whenever the process or the machine stops, the file is whole or is not there.
  void store_identity(const std::string& pem) const;
  /// Locks the folder that is at the path now. It makes none, since a volume that is missing may come back.
  void take_again();

 private:
  std::filesystem::path path_;
  std::shared_ptr<const File> folder_;
};

}  // namespace tickflock::storage
