#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tickflock::host {

struct HostAndPort {
  /// An IPv6 address has its brackets.
  std::string host;
  std::uint16_t port;

  [[nodiscard]] std::string to_string() const { return host + ":" + std::to_string(port); }
};

std::optional<HostAndPort> parse_host_and_port(const std::string& text, std::uint16_t default_port);

/// Where players can reach a socket bound to `bind`, the likeliest first. Never empty.
std::vector<HostAndPort> reachable_addresses(const std::string& bind, std::uint16_t port);

std::string host_name();

/// Our image says so in its environment. Then the machine's own addresses, and perhaps the port, are not those that
/// players use.
bool in_container();

}  // namespace tickflock::host
