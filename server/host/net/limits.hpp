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
};

}  // namespace tickflock::host
