#pragma once

#include <optional>
#include <span>
#include <string>
#include <tickflock/detail/table.hpp>
#include <vector>

#include "client-sim/core/input_clock.hpp"
#include "client-sim/core/replica_data.hpp"
#include "protocol/wire/inputs.hpp"
#include "protocol/wire/messages.hpp"

namespace tickflock::client {

/// Samples what the player is doing once in each tick, and keeps those inputs for sending and for prediction.
/// It does nothing until the first set().
class InputSampler {
 public:
  explicit InputSampler(const detail::ReplicaData& data) : data_(data) {}

  /// Begins a connection.
  void restart();
  /// One input table of the server's schema, from now on. Returns what is wrong with it, or nothing.
  [[nodiscard]] std::string set(const Type& type, std::span<const detail::Value> values);
  /// Samples the ticks that are due, and says whether there were any.
  bool sample(Time now, Duration round_trip);

  /// The inputs that the server has not acknowledged, up to newest().
  Bytes write();
  void take_report(const wire::InputReport& report, Time arrival);

  [[nodiscard]] bool running() const { return clock_.has_value(); }
  /// The last tick that was sampled, and how much of the time until the next has passed.
  [[nodiscard]] Tick newest() const { return newest_; }
  [[nodiscard]] double share_of_tick() const { return share_of_tick_; }
  /// An idle one if that tick was skipped, or is long past.
  [[nodiscard]] protocol::Input at(Tick tick) const;

  /// As the server counts them, over all connections.
  [[nodiscard]] std::uint64_t due() const { return due_.total(); }
  [[nodiscard]] std::uint64_t missed() const { return missed_.total(); }

 private:
  struct Sampled {
    protocol::Input input;
    /// The clock's, for the server's report to be compared with.
    double lead = 0;
  };
  struct Count {
    std::uint64_t earlier_connections = 0, now = 0;
    [[nodiscard]] std::uint64_t total() const { return earlier_connections + now; }
  };

  [[nodiscard]] double seen_now() const { return data_.clock.last_drawn().value_or(static_cast<double>(data_.tick)); }
  [[nodiscard]] const Sampled* find(Tick tick) const;
  void expire_press(Time now);
  [[nodiscard]] Tick read_clock(Time now, Duration round_trip);

  const detail::ReplicaData& data_;
  /// That of the words below.
  std::shared_ptr<const Schema> schema_;
  bool is_wanted_ = false;
  protocol::Input::Words idle_{}, axes_{};
  /// What was being drawn at the last set(), if that was since the last sample.
  std::optional<double> seen_at_set_;
  /// A press waits here for the next sample, with the aim that it had.
  std::optional<protocol::Input> pressed_;
  /// The first update after it.
  std::optional<Time> pressed_at_;
  /// The tables that have been set since the press, each as the bit of its first word. Any other that is set in the
  /// same frame is part of that aim too.
  std::uint64_t tables_with_press_ = 0;

  std::optional<InputClock> clock_;
  Tick newest_ = 0, acknowledged_ = 0;
  double share_of_tick_ = 0;
  /// Of ticks that follow each other, up to newest_.
  protocol::Ring<Sampled> log_;
  std::vector<std::uint8_t> bytes_;
  Count due_, missed_;
};

}  // namespace tickflock::client
