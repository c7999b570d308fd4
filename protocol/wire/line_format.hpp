#pragma once

#include <tickflock/detail/line.hpp>

#include "protocol/wire/block.hpp"

// How blocks differ on a connection that follows lines. A field with a tolerance has the word that its line has in the
// block's tick, and a change is counted from the line that the client holds. After the fields of each component that
// has such fields come the slopes of its lines:
//
//   placed     1 bit: whether any moves. If so: the lines' age, then each one's velocity, zigzag; all varying.
//   changed    the set of those that move, among the changed seats. If it is not empty:
//                ages         0 if all begin in this tick; or 1, a 4-bit width less one, and an age for each seat
//                velocities   for each line: a 5-bit width, and the velocity's low bits for each seat
//
// A packet's blocks follow a 16-bit number: how many packets back the whole tick ended that they rely on, or 0.
namespace tickflock::protocol {

inline constexpr unsigned age_width_bits = 4;
inline constexpr unsigned velocity_width_bits = 5;
/// These low bits lead from any velocity to any other.
inline constexpr unsigned widest_velocity = detail::velocity_bits + 1;
inline constexpr std::size_t reliance_bytes = 2;

/// The most that a placed component's slopes take.
inline std::size_t max_slope_bits(const Type& type) {
  constexpr std::size_t length_bits = 6;
  return 1 + length_bits + detail::line_age_bits + (type.layout.line_count * (length_bits + detail::velocity_bits));
}

inline bool follows_lines(const Schema& schema, std::uint16_t agreed_version) {
  return agreed_version >= 2 && schema.layout().lined != 0;
}

}  // namespace tickflock::protocol
