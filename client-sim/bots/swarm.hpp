#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <tickflock/bots.hpp>
#include <vector>

#include "client-sim/bots/report.hpp"

namespace tickflock::bots {

/// Takes a set of bots through a run. It is handed the time and their endpoints, so it runs on any network.
class Swarm {
 public:
  enum class Phase : std::uint8_t { joining, warming_up, playing, checking, leaving, done };

  struct Options {
    Bots::Plan plan;
    ClientOptions client;
    double joins_per_second = 500;
    /// If there are more bots than this, they take turns over several updates.
    std::size_t bots_per_update = std::numeric_limits<std::size_t>::max();
    /// For the last commands and checks.
    Duration check_timeout = std::chrono::seconds(60);
    std::function<Endpoint(std::size_t bot)> endpoint;
    std::function<std::unique_ptr<Behaviour>(std::size_t bot, Random random)> behaviour;
    /// If set, it may change each bot's copy of `client`.
    std::function<void(std::size_t bot, ClientOptions&)> adjust;
    /// If set, bot 0's last replica goes in the report.
    std::function<Bots::Row(const Client&, Replica::Entity)> dump;
  };

  Swarm(Options options, Time now);

  void update(Time now);
  /// Goes on to the last check, as if the time were up.
  void cut_short(Time now);

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] bool has_players() const { return report_.joined != 0; }
  [[nodiscard]] std::string progress(Time now) const;
  [[nodiscard]] Report& report() { return report_; }

 private:
  struct Bot {
    std::unique_ptr<Client> client;
    /// It may hold what the client must outlive, such as a Scene.
    std::unique_ptr<Behaviour> behaviour;
    bool verifies = false, started = false;
    /// A check has been asked for; and in this phase, one has been made.
    bool checking = false, checked = false, stale_request = false;
    std::optional<Client::Check> first_check, last_check;
    std::uint64_t first_check_reconnects = 0;
    Client::Stats at_start;
  };

  void add_bot();
  void update_bot(std::size_t index, Time now);
  void on_check(std::size_t index, const Client::Check& check);
  void enter(Phase phase, Time now);
  void join(Time now);
  void take_turn(Time now);
  [[nodiscard]] std::size_t check_all();
  void finish_checks(Time now);
  void count_traffic(Time now);
  void sum_up();
  void fail(std::string why);

  Options options_;
  std::vector<Bot> bots_;
  Report report_;
  Phase phase_ = Phase::joining;
  Time phase_start_, play_start_, next_turn_;
  std::size_t next_to_update_ = 0, turn_ = 0;
  bool lost_a_bot_ = false;
};

}  // namespace tickflock::bots
