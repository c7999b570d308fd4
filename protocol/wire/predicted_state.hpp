#pragma once

#include <cstddef>
#include <cstdint>
#include <tickflock/basics.hpp>

// A player's predicted state is every entity that they own and that has a predicted component. It is sent whole in
// each tick, apart from the blocks, so that any one tick's is enough to check a prediction against:
//
//   fits       1 bit; if it is 0 there is too much to send, nothing follows, and the client does not predict
//   count      varying
//   for each   id        varying
//              age       varying: the ticks since it became one of these
//              ordinal   varying: its place among those that did so in that tick, by slot
//              jumps     3 bits
//              fields    for each predicted component, a bit that says whether it has it, and if so its fields whole
namespace tickflock::protocol {

inline constexpr std::size_t max_predicted_bytes = std::size_t{16} * 1024;

/// What names a predicted entity on both ends, before the client knows the server's id for it.
struct Birth {
  Tick tick = 0;
  std::uint64_t ordinal = 0;
  friend auto operator<=>(const Birth&, const Birth&) = default;
};

}  // namespace tickflock::protocol
