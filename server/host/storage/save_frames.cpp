#include "server/host/storage/save_frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "server/host/storage/checksum.hpp"

namespace tickflock::storage {
namespace {

/// The least that a disk writes as one.
constexpr std::uint64_t sector_bytes = 512;

struct StepFields {
  std::uint32_t size, inverted;
  std::uint64_t checksum, flushed;
};
static_assert(sizeof(StepFields) == step_header_bytes);

/// A step is good only at its own place in its own file, and can be checked without those before it.
std::uint64_t step_checksum(Bytes step, std::uint64_t base_checksum, std::uint64_t offset, std::uint64_t flushed) {
  const auto place = std::bit_cast<std::array<std::uint8_t, 16>>(std::array{offset, flushed});
  return hash(step, hash(place, base_checksum));
}

/// The part of a file after its base. Offsets are the file's.
class Steps {
 public:
  struct Whole {
    Bytes bytes;
    std::uint64_t flushed;
  };

  explicit Steps(FrameReader& reader)
      : base_checksum_(reader.checksum()), start_(reader.offset()), bytes_(reader.rest()) {}

  [[nodiscard]] std::uint64_t start() const { return start_; }
  [[nodiscard]] std::uint64_t end() const { return start_ + bytes_.size(); }

  [[nodiscard]] std::optional<Whole> step_at(std::uint64_t offset) const {
    const Bytes rest = Bytes(bytes_).subspan(offset - start_);
    StepFields fields{};
    if (rest.size() < sizeof fields) return std::nullopt;
    std::memcpy(&fields, rest.data(), sizeof fields);
    if (fields.inverted != ~fields.size || fields.size > rest.size() - sizeof fields) return std::nullopt;
    const Bytes step = rest.subspan(sizeof fields, fields.size);
    if (step_checksum(step, base_checksum_, offset, fields.flushed) != fields.checksum) return std::nullopt;
    return Whole{step, fields.flushed};
  }

  /// Whether a crash explains the bad step at this offset. A killed process leaves only a last step unfinished. A
  /// loss of power may also leave sectors unwritten, which read as zeros, in front of steps that are whole. But that
  /// cannot happen to bytes of which a later step says that they were flushed.
  [[nodiscard]] bool is_torn_at(std::uint64_t bad) const {
    std::optional<std::uint64_t> first_whole;
    for (std::uint64_t offset = bad + 1; offset < end();) {
      const std::optional<Whole> later = step_at(offset);
      if (later && later->flushed > bad) return false;
      if (later && !first_whole) first_whole = offset;
      offset += later ? step_header_bytes + later->bytes.size() : 1;
    }
    return !first_whole || has_unwritten_sector(bad, *first_whole);
  }

 private:
  [[nodiscard]] bool has_unwritten_sector(std::uint64_t from, std::uint64_t to) const {
    for (std::uint64_t sector_end = ((from / sector_bytes) + 1) * sector_bytes; sector_end <= to;
         sector_end += sector_bytes) {
      const std::uint64_t first = std::max(from, sector_end - sector_bytes);
      const Bytes sector = Bytes(bytes_).subspan(first - start_, sector_end - first);
      if (std::ranges::all_of(sector, [](std::uint8_t byte) { return byte == 0; })) return true;
    }
    return false;
  }

  std::uint64_t base_checksum_, start_;
  Buffer bytes_;
};

}  // namespace

SaveFramer::SaveFramer(Bytes base)
    : head_(file_head(save_format, base, base_checksum_)), size_(head_.size() + base.size()) {}

void SaveFramer::add(Bytes step, std::uint64_t flushed, Buffer& out) {
  const auto size = static_cast<std::uint32_t>(step.size());
  const auto header = std::bit_cast<std::array<std::uint8_t, step_header_bytes>>(
      StepFields{size, ~size, step_checksum(step, base_checksum_, size_, flushed), flushed});
  out.insert(out.end(), header.begin(), header.end());
  out.insert(out.end(), step.begin(), step.end());
  size_ += header.size() + step.size();
}

SaveFrames read_save_frames(std::istream& in) {
  FrameReader reader(in, save_format);
  if (reader.version() == 1) return {.base = reader.only()};
  // It was flushed before the file got its name, so no crash can have torn it.
  std::optional<Buffer> base = reader.next();
  require(base.has_value(), "it is cut off");
  SaveFrames frames{.base = std::move(*base)};
  const Steps steps(reader);
  std::uint64_t offset = steps.start();
  while (const std::optional<Steps::Whole> step = steps.step_at(offset)) {
    frames.steps.emplace_back(step->bytes.begin(), step->bytes.end());
    offset += step_header_bytes + step->bytes.size();
  }
  require(steps.is_torn_at(offset), fmt::format("the frame at byte {} fails its checksum", offset));
  frames.torn_bytes = steps.end() - offset;
  return frames;
}

}  // namespace tickflock::storage
