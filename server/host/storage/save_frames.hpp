#pragma once

#include <istream>
#include <vector>

#include "server/host/storage/frames.hpp"

// The envelope of a save, which grows at its end. docs/saving.md lays it out.
namespace tickflock::storage {

inline constexpr std::size_t step_header_bytes = 24;

/// Makes the headers of one file.
class SaveFramer {
 public:
  explicit SaveFramer(Bytes base);

  /// What goes in front of the base.
  [[nodiscard]] const Buffer& head() const { return head_; }
  /// Of the file so far.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Adds the next step to `out`, with its header. The first `flushed` bytes of the file are known to be on the disk.
  void add(Bytes step, std::uint64_t flushed, Buffer& out);

 private:
  /// It comes first, because making the head sets it.
  std::uint64_t base_checksum_ = 0;
  Buffer head_;
  std::uint64_t size_;
};

struct SaveFrames {
  Buffer base;
  std::vector<Buffer> steps;
  /// What followed them, which a crash had left unfinished.
  std::size_t torn_bytes = 0;
};

/// Of either format. Throws BadFile for damage that no crash explains.
SaveFrames read_save_frames(std::istream& in);

}  // namespace tickflock::storage
