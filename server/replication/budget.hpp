#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tickflock/basics.hpp>

#include "protocol/base/ring.hpp"
#include "server/replication/prefetch.hpp"

namespace tickflock::replication {

/// How many bytes a second one connection may be sent.
///
/// It backs off when packets queue on the way, which shows as delay, or when more than a third are lost for a
/// second. A wireless link's random loss does neither.
class Budget {
 public:
  Budget(double max_bytes_per_second, std::uint64_t first_sequence, Time now);

  /// `send_interval` is the time since the room last sent a tick, whether or not this connection had a packet of it.
  void refill(Time now, Duration send_interval);
  [[nodiscard]] bool has_credit(std::size_t after_bytes = 0) const {
    return credit_ > static_cast<double>(after_bytes);
  }
  /// The sender had more than the credit allowed. Only then may the rate grow.
  void note_shortage() { short_ = true; }

  /// For what is sent outside the budget.
  void grant(std::size_t bytes) { credit_ += static_cast<double>(bytes); }

  /// Packets are numbered in the order sent.
  void sent(std::size_t bytes, bool needs_answer, Time now);
  /// `received` counts all that have arrived; `delay` is how long the client held this acknowledgement back.
  void acknowledged(std::uint64_t newest, std::uint64_t received, Duration delay, Time arrival);

  /// The client has stopped answering, so more would only queue up and go stale.
  [[nodiscard]] bool stalled(Time now) const;

  [[nodiscard]] Duration round_trip() const { return round_trip_; }
  [[nodiscard]] double loss() const { return loss_; }
  [[nodiscard]] double bytes_per_second() const { return rate_; }

  void prefetch() const { fetch(sent_.next_place()); }

 private:
  struct Sent {
    Time time;
    std::uint64_t total_bytes;
  };
  /// Where the acknowledgements stood when a period began.
  struct Mark {
    Time time;
    std::uint64_t sequence = 0, received = 0, total_bytes = 0;
  };

  void end_period(const Mark& now);

  double max_rate_, rate_, credit_ = 0;
  Time refilled_;
  bool short_ = false, starting_ = true;

  protocol::Ring<Sent> sent_;
  std::uint64_t oldest_sequence_;
  std::uint64_t total_bytes_ = 0;
  std::optional<Time> unanswered_since_;

  std::optional<Mark> mark_;
  Duration round_trip_, period_lowest_ = Duration::max(), lowest_ = Duration::max(), previous_lowest_ = Duration::max();
  Time lowest_since_, ignore_sent_before_;
  double loss_ = 0;
  unsigned lossy_periods_ = 0, delayed_periods_ = 0, futile_cuts_ = 0;
  Duration delay_at_cut_{};
};

}  // namespace tickflock::replication
