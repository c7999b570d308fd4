#include "server/host/transport/open_files.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace tickflock::host {
namespace {

constexpr std::size_t other_files = 64;
/// Below this the server can hardly start.
constexpr std::size_t min_limit = 32;

std::size_t small_part_of(std::size_t count) { return std::max<std::size_t>(4, count / 16); }

}  // namespace

OpenFileShares::OpenFileShares(std::size_t limit) {
  limit = std::max(limit, min_limit);
  const std::size_t connections = limit - std::min(other_files, limit / 2);
  admin_port = small_part_of(connections);
  players_port = connections - admin_port;
  players = players_port - small_part_of(players_port);
}

OpenFileShares OpenFileShares::now() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return OpenFileShares(limit.rlim_cur);
}

}  // namespace tickflock::host
