#pragma once

#include <memory>
#include <optional>
#include <tickflock/random.hpp>

#include "client-sim/core/channel.hpp"

namespace tickflock::client {

/// Decides when to connect, how long to wait after a failure, and when to give up.
class Dialer {
 public:
  Dialer(Endpoint first_endpoint, std::uint64_t seed) : endpoint(std::move(first_endpoint)), random_(seed) {}

  /// Whether there is no channel, and the wait is over.
  [[nodiscard]] bool is_due(Time now) const { return !channel_ && now >= next_dial_; }
  void dial(Time now, const Connection::Receive& receive);
  /// Ends the channel. Returns `why`, which is no longer resumable once the server has been tried for `patience`.
  [[nodiscard]] Goodbye hang_up(Goodbye why, Duration patience, bool has_joined, Time now);
  /// Forgets the failures so far, so that the next one is retried soon and for the whole patience.
  void start_afresh();

  /// Null between two connections.
  [[nodiscard]] Channel* channel() const { return channel_.get(); }
  [[nodiscard]] Time next_dial() const { return next_dial_; }

  Endpoint endpoint;

 private:
  Random random_;
  std::unique_ptr<Channel> channel_;
  std::optional<Time> trying_since_;
  Time next_dial_;
  unsigned failures_ = 0;
};

}  // namespace tickflock::client
