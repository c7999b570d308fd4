#include "client-sim/core/address.hpp"

#include <algorithm>
#include <array>

#include "protocol/wire/constants.hpp"

namespace tickflock::client {
namespace {

constexpr std::array<std::string_view, 3> scheme_names{"udp", "ws", "wss"};

/// With no port given, a WebSocket may be behind a proxy on the web's own port, or be the server itself on its default.
Ports ports_for(Address::Scheme scheme, std::uint16_t given) {
  if (given != 0) return Ports({given});
  if (scheme == Address::Scheme::udp) return Ports({protocol::default_port});
  const std::uint16_t web_port = scheme == Address::Scheme::ws ? 80 : 443;
  return Ports({web_port, protocol::default_port});
}

std::string in_url(const std::string& host) { return host.find(':') == std::string::npos ? host : "[" + host + "]"; }

}  // namespace

std::string Address::read(const Parts& parts) {
  const auto name = std::ranges::find(scheme_names, parts.scheme.empty() ? "udp" : parts.scheme);
  if (name == scheme_names.end()) return "an address begins with udp://, ws:// or wss://";
  scheme = static_cast<Scheme>(name - scheme_names.begin());
  host = parts.host.starts_with('[') ? parts.host.substr(1, parts.host.size() - 2) : parts.host;
  if (host.empty()) return "the host is missing";
  ports = ports_for(scheme, parts.port);

  // The path's last part is the room, unless it is the WebSocket's own. The parts before it are a proxy's.
  const std::string_view path = parts.path.substr(0, parts.path.size() - (parts.path.ends_with('/') ? 1 : 0));
  const std::size_t slash = path.rfind('/');
  const std::string prefix(slash == std::string_view::npos ? "" : path.substr(0, slash));
  room = path.substr(slash + 1);
  if (scheme == Scheme::udp)
    return prefix.empty() && parts.query.empty() ? "" : "over UDP, only a room's name can follow the host";
  if (room == "ws") room.clear();
  socket_target = prefix + "/ws" + (parts.query.empty() ? "" : "?") + std::string(parts.query);
  const bool fits_a_request =
      std::ranges::none_of(socket_target, [](unsigned char byte) { return byte <= ' ' || byte == 0x7F; });
  return fits_a_request ? "" : "write a space in the path as %20";
}

std::string Address::authority() const { return in_url(host) + ":" + std::to_string(ports.current()); }

std::string Address::to_string() const {
  return std::string(scheme_names.at(static_cast<std::size_t>(scheme))) + "://" +
         (ports.settled() ? authority() : in_url(host));
}

}  // namespace tickflock::client
