#pragma once

#include <vector>

#include "server/host/room/roster.hpp"
#include "server/sim/simulation.hpp"

namespace tickflock::host {

/// Works out checksums for the clients that ask. That scans the whole world, so it is done seldom, for several at once.
class ChecksumScanner {
 public:
  void note_request() { requested_ = true; }
  /// If a scan is wanted and due, leaves the result in each session that it serves.
  void scan(Roster& roster, const sim::Simulation& simulation, Time now);

 private:
  /// Clients take turns, starting after the last one that was served.
  void choose_clients(const std::map<PlayerId, Session>& sessions, const detail::Sight& sight);

  bool requested_ = false;
  Time next_scan_;
  PlayerId last_served_ = 0;
  std::vector<detail::ChecksumRequest> requests_;
};

}  // namespace tickflock::host
