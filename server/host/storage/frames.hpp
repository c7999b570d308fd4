#pragma once

#include <array>
#include <cstdint>
#include <istream>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/wire/messages.hpp"

// The envelope of every stored file, as docs/saving.md lays it out.
namespace tickflock::storage {

struct Format {
  std::string_view magic, noun;
  /// What is written. Every earlier one is still read.
  std::uint32_t version;
};

inline constexpr Format save_format{"TFLKSAVE", "save", 2};
inline constexpr Format identity_format{"TFLKIDEN", "server identity", 1};
inline constexpr Format recording_format{"TFLKRECD", "recording", 2};

/// Under FlatBuffers' own limit of 2 GiB.
inline constexpr std::size_t max_frame_bytes = std::size_t{2000} << 20U;

using Buffer = std::vector<std::uint8_t>;
using Header = std::array<std::uint8_t, 16>;

/// Says what is wrong with a file's contents. Whoever knows its name puts that in front.
class BadFile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws "it is damaged: <what>" unless `sound`.
void require(bool sound, std::string_view what);

/// The bytes must be aligned to 8.
template <class T>
const T& root_of(Bytes frame) {
  const T* root = protocol::verified<T>(frame);
  require(root != nullptr, "a frame is not what it should be");
  return *root;
}

/// Throws std::length_error above max_frame_bytes.
void check_frame_size(std::size_t bytes);

Header file_header(const Format& format);
/// `chain` starts at 0 and is carried from frame to frame.
Header frame_header(Bytes frame, std::uint64_t& chain);
/// Both headers that go in front of a file's first frame.
Buffer file_head(const Format& format, Bytes frame, std::uint64_t& chain);

/// Everything here throws BadFile.
class FrameReader {
 public:
  /// Between two frames.
  struct Place {
    std::uint64_t offset, chain;
  };

  FrameReader(std::istream& in, const Format& format);

  [[nodiscard]] Place place() const { return {offset_, chain_}; }
  void go_to(Place place);

  /// Nothing at the end, also when that is in the middle of a frame.
  std::optional<Buffer> next();
  /// The frame of a file that has exactly one.
  Buffer only();
  void require_end();
  /// All that has not been read.
  Buffer rest();

  [[nodiscard]] std::uint32_t version() const { return version_; }
  /// That of the last frame.
  [[nodiscard]] std::uint64_t checksum() const { return chain_; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

 private:
  bool read(std::span<std::uint8_t> bytes);

  std::istream& in_;
  std::uint64_t chain_ = 0, offset_ = 0;
  std::uint32_t version_ = 0;
};

}  // namespace tickflock::storage
