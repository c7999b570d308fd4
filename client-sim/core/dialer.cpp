#include "client-sim/core/dialer.hpp"

#include <algorithm>
#include <cmath>

namespace tickflock::client {
namespace {

constexpr double first_backoff_seconds = 0.1;
constexpr double max_backoff_seconds = 2;
/// A server that was never reached and fails this often is not there.
constexpr unsigned max_first_dials = 5;

}  // namespace

void Dialer::dial(Time now, const Connection::Receive& receive) {
  if (!trying_since_) trying_since_ = now;
  channel_ = std::make_unique<Channel>(endpoint.dial(receive), now);
}

Goodbye Dialer::hang_up(Goodbye why, Duration patience, bool has_joined, Time now) {
  channel_.reset();
  if (!why.resumable) return why;
  if (!trying_since_) trying_since_ = now;
  const bool is_not_there = !has_joined && why.reason != Reason::full && failures_ + 1 >= max_first_dials;
  if (is_not_there || now - *trying_since_ >= patience)
    return {why.reason, "cannot reach " + endpoint.address + ": " + why.text};

  // Spread out, so that a server that comes back is not met by everyone at once.
  const int doublings = static_cast<int>(std::min(failures_++, 16U));
  const double backoff = std::min(max_backoff_seconds, std::ldexp(first_backoff_seconds, doublings));
  next_dial_ = now + from_seconds(backoff * random_.between(0.5, 1));
  return why;
}

void Dialer::start_afresh() {
  trying_since_.reset();
  failures_ = 0;
  next_dial_ = {};
}

}  // namespace tickflock::client
