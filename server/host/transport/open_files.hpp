#pragma once

#include <cstddef>

namespace tickflock::host {

/// How the process' limit of open files is shared out. Connections stop at their share, so that some files are always
/// left for saves and for the game, and players can never silence the admin port.
struct OpenFileShares {
  explicit OpenFileShares(std::size_t limit);
  /// By the limit as it is at this moment.
  static OpenFileShares now();

  /// TCP connections on each port.
  std::size_t admin_port, players_port;
  /// Of the latter, WebSockets that have joined. The rest are for the page and for those who are joining.
  std::size_t players;
};

}  // namespace tickflock::host
