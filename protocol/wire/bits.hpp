#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tickflock/basics.hpp>

// Bits are packed from the least significant bit of each byte upwards.
namespace tickflock::protocol {

constexpr std::uint64_t low_bits(std::uint64_t value, unsigned count) {
  return count >= 64 ? value : value & ((std::uint64_t{1} << count) - 1);
}
constexpr std::uint64_t zigzag(std::int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t unzigzag(std::uint64_t value) {
  return static_cast<std::int64_t>((value >> 1U) ^ (0 - (value & 1U)));
}

/// Calls `visit` with the position of each set bit, ascending.
template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(std::uint64_t bits, Visit&& visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<std::uint32_t>(std::countr_zero(bits)));
}

/// The caller provides room for all that it writes, plus 8 bytes.
class BitWriter {
 public:
  explicit BitWriter(std::uint8_t* out) : begin_(out), next_(out) {}

  /// At most 56 bits, and `value` has no higher ones set.
  void put(std::uint64_t value, unsigned count) {
    pending_ |= value << used_;
    used_ += count;
    std::memcpy(next_, &pending_, 8);
    next_ += used_ / 8;
    pending_ >>= used_ & ~7U;
    used_ %= 8;
  }

  void put_wide(std::uint64_t value, unsigned count) {
    if (count > 32) {
      put(low_bits(value, 32), 32);
      value >>= 32U;
      count -= 32;
    }
    put(value, count);
  }

  /// Six bits of length, where 63 stands for 64, then that many bits.
  void put_varying(std::uint64_t value) {
    const auto length = std::min(63U, static_cast<unsigned>(std::bit_width(value)));
    put(length, 6);
    put_wide(value, length == 63 ? 64 : length);
  }

  void put_bytes(std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += 7) {
      const std::size_t count = std::min<std::size_t>(7, bytes.size() - at);
      std::uint64_t piece = 0;
      std::memcpy(&piece, &bytes[at], count);
      put(piece, static_cast<unsigned>(count * 8));
    }
  }

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(next_ - begin_) + (used_ != 0 ? 1 : 0); }
  [[nodiscard]] std::size_t bits() const { return (static_cast<std::size_t>(next_ - begin_) * 8) + used_; }

 private:
  std::uint8_t* begin_;
  std::uint8_t* next_;
  std::uint64_t pending_ = 0;
  unsigned used_ = 0;
};

/// Past the end it reads zeros and remembers that it failed.
class BitReader {
 public:
  explicit BitReader(Bytes bytes) : bytes_(bytes) {}

  /// At most 56 bits.
  std::uint64_t get(unsigned count) {
    const std::size_t at = position_ / 8;
    std::uint64_t window = 0;
    if (at + 8 <= bytes_.size()) {
      std::memcpy(&window, &bytes_[at], 8);
    } else if (at < bytes_.size()) {
      std::memcpy(&window, &bytes_[at], bytes_.size() - at);
    }
    window >>= position_ % 8;
    position_ += count;
    return low_bits(window, count);
  }

  std::uint64_t get_wide(unsigned count) {
    if (count <= 32) return get(count);
    const std::uint64_t low = get(32);
    return low | (get(count - 32) << 32U);
  }

  std::uint64_t get_varying() {
    const auto length = static_cast<unsigned>(get(6));
    return get_wide(length == 63 ? 64 : length);
  }

  /// It fails at once, with no bytes, if there are not so many.
  void get_bytes(std::uint64_t count, std::string& bytes) {
    const bool has_them = count <= bytes_.size() && position_ + (count * 8) <= bytes_.size() * 8;
    bytes.resize(has_them ? static_cast<std::size_t>(count) : 0);
    for (char& byte : bytes) byte = static_cast<char>(get(8));
    if (!has_them) position_ = (bytes_.size() * 8) + 1;
  }

  void skip_to_byte() { position_ = (position_ + 7) / 8 * 8; }
  [[nodiscard]] bool at_end() const { return position_ >= bytes_.size() * 8; }
  [[nodiscard]] bool failed() const { return position_ > bytes_.size() * 8; }

 private:
  Bytes bytes_;
  std::size_t position_ = 0;
};

}  // namespace tickflock::protocol
