#include "server/host/program/addresses.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "server/os/interfaces.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::host {

std::optional<HostAndPort> parse_host_and_port(const std::string& text, std::uint16_t default_port) {
  const bool bracketed = text.starts_with('[');
  const std::size_t end = std::min(text.size(), bracketed ? text.find(']') + 1 : text.find(':'));
  const std::string host = text.substr(0, end);
  const char* allowed = bracketed ? "[]:.0123456789abcdef" : "abcdefghijklmnopqrstuvwxyz0123456789.-_";
  if (host.empty() || host.size() > 253 || os::lower_case(host).find_first_not_of(allowed) != std::string::npos)
    return std::nullopt;
  if (end == text.size()) return HostAndPort{host, default_port};
  const auto port = os::parse_number<std::uint16_t>(text.substr(end + 1));
  if (text[end] != ':' || !port || *port == 0) return std::nullopt;
  return HostAndPort{host, *port};
}

std::vector<HostAndPort> reachable_addresses(const std::string& bind, std::uint16_t port) {
  if (!bind.empty() && bind != "0.0.0.0" && bind != "::")
    return {{bind.find(':') == std::string::npos ? bind : "[" + bind + "]", port}};
  std::vector<HostAndPort> real;
  std::vector<HostAndPort> bridges;
  for (const auto& [name, address, broadcast] : os::live_interfaces()) {
    const bool is_bridge =
        !broadcast || name.starts_with("docker") || name.starts_with("br-") || name.starts_with("virbr");
    (is_bridge ? bridges : real).push_back({address.to_string(), port});
  }
  real.insert(real.end(), bridges.begin(), bridges.end());
  if (real.empty()) real.push_back({"localhost", port});
  return real;
}

std::string host_name() {
  std::array<char, 65> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets variables
bool in_container() { return std::getenv("TICKFLOCK_IN_IMAGE") != nullptr; }

}  // namespace tickflock::host
