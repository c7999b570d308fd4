#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "server/admin/http_client.hpp"
#include "server/host/net/rooms.hpp"

namespace tickflock::admin {

/// Talks to the Agones sidecar over its REST API, on threads of its own.
class Agones {
 public:
  /// An allocated server that nobody joins shuts down after `idle_time`.
  Agones(std::uint16_t port, Duration idle_time, host::Rooms& rooms, const host::Counters& counters);

  /// Agones has moved this server to Shutdown, so the process should end.
  [[nodiscard]] bool wants_exit() const { return wants_exit_; }

 private:
  void report(const std::stop_token& stop);
  void keep_healthy(const std::stop_token& stop) const;
  void watch(const std::stop_token& stop);
  void on_update(const std::string& line);
  void update_counter(const HttpClient& sidecar, std::size_t players);
  void update_list(const HttpClient& sidecar, const std::set<std::string>& players);
  [[nodiscard]] bool is_finished() const;

  std::uint16_t port_;
  Duration idle_time_;
  host::Rooms& rooms_;
  const host::Counters& counters_;

  // Written by the watch.
  std::string state_;
  /// Time() while it is not allocated.
  std::atomic<Time> allocated_at_{};
  /// How many sessions had begun and ended before that.
  std::atomic<std::uint64_t> earlier_sessions_ = 0;
  std::atomic<bool> wants_exit_ = false;

  // What the sidecar has been told. A GameServer may have a `players` counter, a list, both or neither.
  bool has_counter_ = true, has_list_ = true;
  std::optional<std::size_t> told_count_;
  std::set<std::string> told_players_;

  std::jthread watcher_, reporter_, heart_;
};

}  // namespace tickflock::admin
