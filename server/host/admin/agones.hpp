#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "server/host/admin/health.hpp"
#include "server/host/admin/http_client.hpp"
#include "server/host/admin/reservations.hpp"

namespace tickflock::admin {

/// Talks to the Agones sidecar over its REST API, on threads of its own.
class Agones {
 public:
  /// After an allocation the server waits `idle_time` for its players. `stop_server` is called, once and on one of
  /// those threads, when the server has served its purpose or Agones has moved it to Shutdown.
  Agones(std::uint16_t port, Duration idle_time, const host::Rooms& rooms, const Health& health,
         const host::Counters& counters, std::function<void()> stop_server);

  /// Tells Agones that the server is done, unless it knows. Waits only a moment for that.
  void shut_down();

 private:
  /// What the watch has seen of the GameServer.
  struct Seen {
    std::string state;
    /// The annotation that each allocation changes, also when the server was Allocated already.
    std::string last_allocated;
    /// The label by which a server says that it can take more; empty if the GameServer has none.
    std::string session_ready;
    std::uint64_t allocations = 0;
    std::optional<Time> allocated_at;
    /// A session after so many is one of the last allocation's.
    std::uint64_t earlier_sessions = 0;
  };

  void report(const std::stop_token& stop);
  [[nodiscard]] bool become_ready(const HttpClient& sidecar, const std::stop_token& stop) const;
  void expect_labelled_players(const Seen& seen);
  void update_label(const HttpClient& sidecar, const Seen& seen, bool offering) const;
  [[nodiscard]] bool has_served(const Seen& seen) const;
  [[nodiscard]] bool is_finished(const Seen& seen, bool has_reservations);
  void keep_healthy(const std::stop_token& stop) const;
  void watch(const std::stop_token& stop);
  void on_update(const std::string& line);

  std::uint16_t port_;
  Duration idle_time_;
  const host::Rooms& rooms_;
  const Health& health_;
  const host::Counters& counters_;
  std::function<void()> stop_server_;

  // The reporter's own.
  /// One for each allocation of a server that is locked by its label.
  Reservations expected_;
  std::uint64_t allocations_expected_ = 0;
  /// Since when it has had nobody left to wait for, and so has offered no room.
  std::optional<Time> served_since_;
  Time stays_until_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Seen seen_;
  bool shutdown_wanted_ = false, shutdown_told_ = false;

  std::jthread watcher_, reporter_, heart_;
};

}  // namespace tickflock::admin
