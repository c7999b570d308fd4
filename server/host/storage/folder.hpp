#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tickflock/basics.hpp>

namespace tickflock::storage {

/// All that saving does to a disk, so that a test can put in one that fails or loses power at any point.
/// Everything here may block, and throws an error that names the file.
class Folder {
 public:
  virtual ~Folder() = default;

  /// In place of any file of that name.
  virtual void create(const std::string& name, std::span<const Bytes> pieces) = 0;
  /// Throws unless the file has exactly `size` bytes, since it is otherwise not the one that was written.
  virtual void append(const std::string& name, std::uint64_t size, Bytes bytes) = 0;
  /// Waits until the file would outlast a loss of power. Likewise throws if it has fewer bytes.
  virtual void flush(const std::string& name, std::uint64_t size) = 0;
  virtual void rename(const std::string& name, const std::string& new_name) = 0;
  /// Whether there was such a file.
  virtual bool remove(const std::string& name) = 0;
  /// Waits until the files' names would outlast a loss of power.
  virtual void flush_names() = 0;
};

/// What a file is called until it is whole.
inline constexpr std::string_view unfinished_extension = ".unfinished";

}  // namespace tickflock::storage
