#pragma once

#include <bit>
#include <cstdint>
#include <tickflock/detail/quantise.hpp>

#include "protocol/wire/bits.hpp"

// The pieces of a block that both ends share. A block brings one chunk of up to 64 seats to the packet's tick:
//
//   handle     LEB128 of zigzag(handle - previous handle - 1); the previous handle starts at -1
//   full       1 bit; if set, every seat not placed below is empty
//   vacated    set of seats                          (absent if full)
//   placed     set of seats, then for each: id, a bit for each component, and its fields whole
//   changed    for each component: a set among the seats that are occupied and not placed;      (absent if full)
//              if it is not empty, then for each field: a width, and a value for each seat
//   padding    to a whole byte
//
// A compound or a long text is not always whole. It can come as the patches that the client may lack:
//
//   whole      0, a varying length, and the bytes
//   patched    1, a varying count, then for each, oldest first: its age in ticks, its length, both varying, and its
//   bytes
namespace tickflock::protocol {

using detail::Coding;
using detail::Word;
using Seats = std::uint64_t;

inline constexpr Seats all_seats = ~Seats{0};
constexpr Seats seat_bit(std::uint32_t seat) { return Seats{1} << seat; }

/// A changed field that is varying has a 4-bit width: 0 is unchanged, up to 14 is that many low bits.
inline constexpr unsigned whole_width = 15;

/// Low bits that are enough when no value was ever further than `travel` from the new one.
constexpr unsigned width_for(std::uint64_t travel) {
  return travel == 0 ? 0 : std::min(whole_width, static_cast<unsigned>(std::bit_width(travel)) + 1);
}

/// The word nearest to `held` that has these low bits.
constexpr Word nearest_with_low_bits(Word held, std::uint64_t low, unsigned width) {
  const auto step = static_cast<std::int64_t>((low - static_cast<std::uint64_t>(held)) << (64 - width)) >> (64 - width);
  return static_cast<Word>(static_cast<std::uint64_t>(held) + static_cast<std::uint64_t>(step));
}

constexpr bool is_varying(Coding coding) {
  return coding == Coding::signed_varying || coding == Coding::unsigned_varying;
}

/// 0: none. 1 0: all candidates. 1 1 0: a bit for each candidate. 1 1 1: seats of 6 bits, each with a "more" bit.
inline void put_seats(BitWriter& out, Seats seats, Seats candidates) {
  if (seats == 0) {
    out.put(0b0, 1);
  } else if (seats == candidates) {
    out.put(0b01, 2);
  } else if (std::popcount(candidates) <= std::popcount(seats) * 7) {
    out.put(0b011, 3);
    std::uint64_t packed = 0;
    unsigned count = 0;
    for_each_bit(candidates, [&](std::uint32_t seat) { packed |= ((seats >> seat) & 1U) << count++; });
    out.put_wide(packed, count);
  } else {
    out.put(0b111, 3);
    for_each_bit(seats, [&](std::uint32_t seat) { out.put(seat | ((seats >> seat) > 1 ? 64U : 0U), 7); });
  }
}

/// May name seats that are no candidates, if the sender is at fault.
inline Seats get_seats(BitReader& in, Seats candidates) {
  if (in.get(1) == 0) return 0;
  if (in.get(1) == 0) return candidates;
  Seats seats = 0;
  if (in.get(1) == 0) {
    std::uint64_t packed = in.get_wide(static_cast<unsigned>(std::popcount(candidates)));
    for_each_bit(candidates, [&](std::uint32_t seat) {
      seats |= (packed & 1U) << seat;
      packed >>= 1U;
    });
    return seats;
  }
  for (bool more = true; more; more = in.get(1) != 0) seats |= seat_bit(static_cast<std::uint32_t>(in.get(6)));
  return seats;
}

/// A scalar, whole.
inline void put_word(BitWriter& out, const detail::FieldLayout& layout, Word word) {
  if (layout.coding == Coding::fixed) {
    out.put_wide(static_cast<std::uint64_t>(word), layout.max_bits);
  } else {
    out.put_varying(layout.coding == Coding::signed_varying ? zigzag(word) : static_cast<std::uint64_t>(word));
  }
}

inline Word get_word(BitReader& in, const detail::FieldLayout& layout) {
  if (layout.coding == Coding::fixed) return static_cast<Word>(in.get_wide(layout.max_bits));
  const std::uint64_t value = in.get_varying();
  return layout.coding == Coding::signed_varying ? unzigzag(value) : static_cast<Word>(value);
}

/// Each entity counts its teleports, modulo 8. A client that sees the count change knows not to interpolate, whichever
/// packets it has lost.
inline constexpr unsigned jump_bits = 3;
inline constexpr unsigned max_jumps = (1U << jump_bits) - 1;

/// A block gives that count as the number of needless zeros at the top of an id. So it costs nothing until an entity
/// teleports, and a client of version 1, which reads the same blocks, passes over it.
inline void put_id(BitWriter& out, std::uint64_t id, unsigned jumps) {
  const unsigned length = static_cast<unsigned>(std::bit_width(id)) + jumps;
  out.put(length, 6);
  out.put_wide(id, length);
}

inline std::uint64_t get_id(BitReader& in, std::uint8_t& jumps) {
  const auto length = static_cast<unsigned>(in.get(6));
  const std::uint64_t id = in.get_wide(length == 63 ? 64 : length);
  jumps = static_cast<std::uint8_t>((length - static_cast<unsigned>(std::bit_width(id))) & max_jumps);
  return id;
}

inline constexpr std::size_t max_handle_bytes = 4;

inline std::uint8_t* put_handle(std::uint8_t* out, std::uint32_t handle, std::int64_t previous) {
  std::uint64_t rest = zigzag(handle - previous - 1);
  for (; rest >= 0x80; rest >>= 7U) *out++ = static_cast<std::uint8_t>(rest | 0x80U);
  *out++ = static_cast<std::uint8_t>(rest);
  return out;
}

/// Negative if it is too long.
inline std::int64_t get_handle(BitReader& in, std::int64_t previous) {
  std::uint64_t value = 0;
  for (unsigned at = 0; at < max_handle_bytes; ++at) {
    const std::uint64_t byte = in.get(8);
    value |= (byte & 0x7FU) << (7 * at);
    if (byte < 0x80) return previous + 1 + unzigzag(value);
  }
  return -1;
}

}  // namespace tickflock::protocol
