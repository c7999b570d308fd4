#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "protocol/base/ring.hpp"
#include "server/replication/prefetch.hpp"

namespace tickflock::replication {

/// Decides when a connection that follows lines is taken to have a tick that it has not acknowledged yet.
///
/// Sending a change until it is acknowledged sends it four or five times, which on a good link is all waste. So a whole
/// tick is *presumed* to arrive once enough whole ticks have repeated it: none on a link that loses nothing, and up to
/// three as the loss grows. Later blocks then start from that tick, and their packets say that they *rely* on it.
///
///     tick       10     11     12     13     14         with no repeats
///     sent       a      b      c      d      b c d e
///     relies on  -      10     11     12     -
///     client     has    lost   skips  skips  has        the server heard of the loss before tick 14
///
/// A client that lacks the tick skips such packets, and says so at once. The server then falls back to what was really
/// acknowledged. A link that loses very much is never trusted, and is sent every change until it acknowledges it.
class Trust {
 public:
  /// A whole tick with blocks has been sent as these packets. Returns the last packet of a tick to presume now, if any.
  std::optional<std::uint64_t> note_whole_tick(std::uint64_t first_sequence, std::uint64_t last_sequence);
  /// As Interest::acknowledge(). Returns false if all that is presumed must be taken back.
  [[nodiscard]] bool acknowledge(std::uint64_t newest, std::uint64_t applied);

  /// The last packet of the newest tick that is presumed.
  [[nodiscard]] std::uint64_t presumed() const { return presumed_; }

  void prefetch() const { fetch(waiting_.next_place()); }

 private:
  static constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

  /// Nothing if the link is not trusted at all.
  [[nodiscard]] std::optional<std::size_t> repeats() const;

  /// The last packets of the whole ticks that are not presumed yet.
  protocol::Ring<std::uint64_t> waiting_;
  std::uint64_t presumed_ = 0, newest_acknowledged_ = 0;
  /// The first packet that anything may have been presumed of. That an earlier one was skipped undoes nothing.
  std::uint64_t first_at_stake_ = never;
  /// A running mean of the packets lost for each whole tick. A run that is skipped counts as one.
  double loss_ = 0;
};

}  // namespace tickflock::replication
