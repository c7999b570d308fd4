#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <tickflock/basics.hpp>

#include "server/host/storage/frames.hpp"

namespace tickflock::storage {

/// Throws std::system_error from errno, which reads "<what> <path>: <reason>".
[[noreturn]] void fail_on(std::string_view what, const std::string& path);

/// An open file or folder. Everything here throws through fail_on().
class File {
 public:
  /// `flags` are those of open(2). A new file is for its owner alone.
  File(std::string path, int flags);
  /// One in that folder, even if the folder has been moved since it was opened.
  File(const File& folder, const std::string& name, int flags);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] const std::string& path() const { return path_; }
  void write(Bytes bytes) const;
  /// Returns its size.
  [[nodiscard]] std::uint64_t go_to_end() const;
  /// Waits until the disk has it. Does nothing for a pipe.
  void sync() const;
  /// False if another process has it. It lasts until the file is closed, however the process ends.
  [[nodiscard]] bool lock() const;
  /// Whether its path still leads to it.
  [[nodiscard]] bool in_place() const;

  // For a folder, of the files in it.
  [[nodiscard]] std::string path_of(const std::string& name) const;
  void rename(const std::string& name, const std::string& new_name) const;
  /// Whether there was such a file.
  [[nodiscard]] bool remove(const std::string& name) const;

 private:
  std::string path_;
  int descriptor_;
};

/// Returns `read(stream)`, and puts the file's name in front of a BadFile's message.
template <class Read>
auto read_file(const std::filesystem::path& path, Read&& read) {
  std::ifstream in(path, std::ios::binary);
  if (!in) fail_on("cannot open", path);
  try {
    return std::forward<Read>(read)(in);
  } catch (const BadFile& error) {
    throw BadFile(path.string() + ": " + error.what());
  }
}

}  // namespace tickflock::storage
