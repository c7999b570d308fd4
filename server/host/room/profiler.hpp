#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "server/host/room/roster.hpp"

namespace tickflock::host {

/// Finds where a room's time and bytes go. A room has one only while the inspector asks, and every figure only grows.
///
/// A tick is timed in *laps*. Each lap ends where the next begins, so the phases add up to the whole.
class Profiler {
 public:
  /// `game` is the systems and their replication.
  enum class Phase : std::uint8_t { joining, inspecting, receiving, game, saving, checksums, encoding, sending, other };
  using Times = std::array<Duration, static_cast<std::size_t>(Phase::other) + 1>;

  /// `id` tells it from the room's earlier ones, whose figures it does not continue.
  Profiler(Roster& roster, std::uint64_t id) : roster_(roster), id_(id) {}
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  void begin_turn(Time start) { lap_start_ = start; }
  /// Gives every connection its profile, before anything of the tick is sent.
  void follow_sessions();
  /// The time since the last lap was spent on this.
  void lap(Phase phase);
  /// For the lap in which the connections were sent to. It is shared between encoding and sending.
  void lap_for_connections();
  /// The time of a turn in which no tick ran is left out.
  void end_turn(bool has_ticked);

  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] std::uint64_t ticks() const { return ticks_; }
  [[nodiscard]] Duration age() const { return Clock::now() - began_; }
  /// In the order of the phases.
  [[nodiscard]] const Times& times() const { return times_; }
  /// Those who have left too.
  [[nodiscard]] ClientProfile everyone() const;
  /// For a player who has a session. From now on it keeps their recent events.
  [[nodiscard]] const ClientProfile& look_at(PlayerId player);

 private:
  Duration take_lap();
  Duration& in_this_turn(Phase phase) { return this_turn_.at(static_cast<std::size_t>(phase)); }

  Roster& roster_;
  std::uint64_t id_, ticks_ = 0;
  Time began_ = Clock::now(), lap_start_ = began_;
  Times times_{}, this_turn_{};
  std::map<PlayerId, ClientProfile> clients_;
  ClientProfile departed_;
};

}  // namespace tickflock::host
