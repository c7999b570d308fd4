#include "server/host/storage/frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "server/host/storage/checksum.hpp"

namespace tickflock::storage {
namespace {

/// Memory is taken as the bytes arrive, whatever size a frame claims.
constexpr std::size_t reading_step_bytes = std::size_t{16} << 20U;

struct FileFields {
  std::array<char, 8> magic;
  std::uint32_t version, inverted;
};

struct FrameFields {
  std::uint32_t size, inverted;
  std::uint64_t checksum;
};

}  // namespace

void require(bool sound, std::string_view what) {
  if (!sound) throw BadFile(fmt::format("it is damaged: {}", what));
}

void check_frame_size(std::size_t bytes) {
  if (bytes > max_frame_bytes)
    throw std::length_error(fmt::format("the room takes {} bytes, and a file holds {}", bytes, max_frame_bytes));
}

Header file_header(const Format& format) {
  FileFields fields{{}, format.version, ~format.version};
  std::ranges::copy(format.magic, fields.magic.begin());
  return std::bit_cast<Header>(fields);
}

Header frame_header(Bytes frame, std::uint64_t& chain) {
  const auto size = static_cast<std::uint32_t>(frame.size());
  chain = hash(frame, chain);
  return std::bit_cast<Header>(FrameFields{size, ~size, chain});
}

Buffer file_head(const Format& format, Bytes frame, std::uint64_t& chain) {
  Buffer head;
  for (const Header& header : {file_header(format), frame_header(frame, chain)})
    head.insert(head.end(), header.begin(), header.end());
  return head;
}

FrameReader::FrameReader(std::istream& in, const Format& format) : in_(in) {
  Header header{};
  const bool whole = read(header);
  const auto fields = std::bit_cast<FileFields>(header);
  if (!format.magic.starts_with(std::string_view(fields.magic.data(), std::min(offset_, fields.magic.size()))))
    throw BadFile(fmt::format("it is damaged, or is not a Tickflock {}", format.noun));
  require(whole, offset_ == 0 ? "it is empty" : "it is cut off in its header");
  if (fields.version > format.version) {
    throw BadFile(fmt::format("it is {}newer than this server: its format is {}, and this server reads up to {}",
                              fields.inverted == ~fields.version ? "" : "damaged, or ", fields.version,
                              format.version));
  }
  require(fields.version != 0 && fields.inverted == ~fields.version, "its header has no valid version");
  version_ = fields.version;
}

void FrameReader::go_to(Place place) {
  in_.clear();
  in_.seekg(static_cast<std::streamoff>(place.offset));
  offset_ = place.offset;
  chain_ = place.chain;
}

bool FrameReader::read(std::span<std::uint8_t> bytes) {
  in_.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  if (in_.bad()) throw BadFile("it cannot be read");
  offset_ += static_cast<std::uint64_t>(in_.gcount());
  return !in_.fail();
}

std::optional<Buffer> FrameReader::next() {
  const std::uint64_t start = offset_;
  Header header{};
  if (!read(header)) return std::nullopt;
  const auto fields = std::bit_cast<FrameFields>(header);
  require(fields.inverted == ~fields.size && fields.size <= max_frame_bytes,
          fmt::format("the frame at byte {} has no valid size", start));
  Buffer frame;
  while (frame.size() < fields.size) {
    const std::size_t done = frame.size();
    frame.resize(std::min<std::size_t>(fields.size, done + reading_step_bytes));
    if (!read(std::span(frame).subspan(done))) return std::nullopt;
  }
  require(frame_header(frame, chain_) == header, fmt::format("the frame at byte {} fails its checksum", start));
  return frame;
}

Buffer FrameReader::only() {
  std::optional<Buffer> frame = next();
  require(frame.has_value(), "it is cut off");
  require_end();
  return std::move(*frame);
}

Buffer FrameReader::rest() {
  constexpr std::size_t first_step_bytes = 4096;
  const std::uint64_t start = offset_;
  Buffer bytes;
  for (bool has_more = true; has_more; bytes.resize(offset_ - start)) {
    const std::size_t done = bytes.size();
    bytes.resize(done + std::clamp(done, first_step_bytes, reading_step_bytes));
    has_more = read(std::span(bytes).subspan(done));
  }
  return bytes;
}

void FrameReader::require_end() {
  require(in_.peek() == std::istream::traits_type::eof(), "it has bytes after its end");
}

}  // namespace tickflock::storage
