#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <tickflock/virtual_network.hpp>

#include "server/host/lobby/lobby.hpp"
#include "server/host/room/room.hpp"

namespace tickflock::testing {

/// A server's lobby, rooms and jobs on one thread. It is to the fixture what the scheduler is to a real server.
class VirtualServer : private host::JobRunner {
 public:
  using Saves = std::map<std::string, host::RoomState>;

  VirtualServer(tickflock::detail::GameDefinition own_game, const VirtualNetwork::Options& own_options,
                const VirtualNetwork& network)
      : game(std::move(own_game)), options(own_options), random(own_options.settings.seed), network_(network) {}

  /// Starts afresh, with only `main` open.
  void open_room(const host::RoomState* saved = nullptr, Saves other_saves = {});
  void tick_rooms();
  void for_each_room(const std::function<void(const host::Room&)>& visit) const;
  /// Those whose rooms have not opened.
  [[nodiscard]] const Saves& saves() const { return saves_; }
  /// Also those of rooms that have closed.
  [[nodiscard]] std::uint64_t bytes_sent() const;

  tickflock::detail::GameDefinition game;
  VirtualNetwork::Options options;
  Random random;
  Time now = Time() + std::chrono::hours(24);
  std::uint64_t epoch = 0;
  host::Counters counters{0};
  /// For the rooms that open from now on.
  host::Crew* crew = nullptr;
  /// Runs one tick of `main`; a test may wrap it.
  std::function<void()> tick_room = [this] { room->tick(now); };
  /// Likewise for each join.
  std::function<void(const host::JoinRequest&, std::unique_ptr<host::Transport>)> admit = [this](const auto& request,
                                                                                                 auto transport) {
    lobby->admit({request, std::move(transport)}, now);
    settle();
  };
  /// Is shown each room as it opens, with its save or null.
  std::function<void(host::Room&, const host::RoomState*)> on_open;
  std::unique_ptr<host::Lobby> lobby;
  /// `main`, and the rest.
  std::unique_ptr<host::Room> room;
  std::map<std::string, std::unique_ptr<host::Room>> others;

 private:
  [[nodiscard]] const JobSettings* settings_of(std::size_t type) const override;
  [[nodiscard]] bool start(const std::shared_ptr<host::JobTask>& task) override;
  void run_jobs();

  void make_lobby();
  void open(const std::string& name, const host::RoomPlan& plan, const host::RoomState* saved);
  /// Does all that the lobby has asked for.
  void settle();
  void retire(const std::string& name);
  [[nodiscard]] std::unique_ptr<host::Room>& slot_of(const std::string& name) {
    return name == host::main_room ? room : others[name];
  }

  const VirtualNetwork& network_;
  Saves saves_;
  std::deque<std::pair<std::string, host::RoomPlan>> to_open_;
  std::deque<std::pair<std::string, host::Arrival>> to_deliver_;
  /// With when each began.
  std::deque<std::pair<Time, std::shared_ptr<host::JobTask>>> tasks_;
  std::uint64_t bytes_of_closed_rooms_ = 0;
};

}  // namespace tickflock::testing
