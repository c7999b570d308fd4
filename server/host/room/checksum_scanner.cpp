#include "server/host/room/checksum_scanner.hpp"

#include <algorithm>

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

// A checksum scans the world, so the pause between scans grows with it.
constexpr Duration min_checksum_interval = 100ms;
constexpr auto checksum_interval_per_entity = 4us;
constexpr std::size_t max_checksums_per_scan = 32;

}  // namespace

void ChecksumScanner::choose_clients(const std::map<PlayerId, Session>& sessions, const detail::Sight& sight) {
  requests_.clear();
  auto next = sessions.upper_bound(last_served_);
  for (std::size_t seen = 0; seen < sessions.size() && requests_.size() < max_checksums_per_scan; ++seen, ++next) {
    if (next == sessions.end()) next = sessions.begin();
    const Session& session = next->second;
    if (session.peer && session.peer->wants_checksum())
      requests_.push_back({sight.viewer(session.player), session.peer->interest().view(), {}});
  }
}

void ChecksumScanner::scan(Roster& roster, const sim::Simulation& simulation, Time now) {
  if (now < next_scan_ || !std::exchange(requested_, false)) return;
  choose_clients(roster.sessions(), simulation.stage().sight);
  if (requests_.empty()) return;
  last_served_ = requests_.back().viewer.player;
  const auto follows_lines = [&](const detail::ChecksumRequest& request) {
    return roster.sessions().at(request.viewer.player).peer->follows_lines();
  };
  const std::span<detail::ChecksumRequest> on_points = std::ranges::partition(requests_, follows_lines);
  const auto on_lines = std::span(requests_).first(requests_.size() - on_points.size());
  detail::AnyWorld& world = simulation.world();
  if (!on_lines.empty()) world.checksums(on_lines, true);
  if (!on_points.empty()) world.checksums(on_points, false);
  for (const detail::ChecksumRequest& request : requests_) {
    Session& session = roster.sessions().at(request.viewer.player);
    session.checksum = {request.view, request.result, session.notices.last()};
  }
  next_scan_ = now + std::max<Duration>(min_checksum_interval, checksum_interval_per_entity * world.entity_count());
}

}  // namespace tickflock::host
