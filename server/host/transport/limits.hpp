#pragma once

#include <chrono>
#include <cstddef>
#include <tickflock/basics.hpp>

namespace tickflock::host {

/// What a stranger may cost before joining. Each has a flag of the same name.
struct GateLimits {
  std::size_t max_pending_handshakes = 512;
  /// For DTLS up to the join, and for each HTTP request with its response.
  Duration handshake_time = std::chrono::seconds(10);
  /// TCP connections that have not joined, on each port.
  std::size_t max_http_connections = 1024;
  std::size_t max_http_header_bytes = 8192;
  /// Between two requests on one connection. Load balancers mostly expect over 60 s.
  Duration http_idle_time = std::chrono::seconds(75);
  /// DTLS handshakes, and likewise TCP connections that have not joined, on the players' port. 0 is no limit.
  std::size_t max_connections_per_address = 0;
};

}  // namespace tickflock::host
