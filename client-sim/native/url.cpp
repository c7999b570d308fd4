#include "client-sim/native/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include "protocol/base/text.hpp"
#include "protocol/wire/constants.hpp"

namespace tickflock::client {
namespace {

constexpr std::array<std::string_view, 3> scheme_names{"udp", "ws", "wss"};

}  // namespace

Url Url::parse(const std::string& text) {
  const auto wrong = [&](std::string_view why) {
    return std::invalid_argument(fmt::format("{}: {}", protocol::printable(text), why));
  };
  Url url{.port = protocol::default_port};
  std::string_view rest = text;
  if (const std::size_t end = rest.find("://"); end != std::string_view::npos) {
    std::string scheme(rest.substr(0, end));
    for (char& letter : scheme) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    const auto* const found = std::ranges::find(scheme_names, scheme);
    if (found == scheme_names.end()) throw wrong("an address begins with udp://, ws:// or wss://");
    url.scheme = static_cast<Scheme>(found - scheme_names.begin());
    rest.remove_prefix(end + 3);
  }
  if (const std::size_t slash = rest.find('/'); slash != std::string_view::npos) {
    url.room = rest.substr(slash + 1);
    if (url.room.ends_with('/')) url.room.pop_back();
    if (url.scheme != Scheme::udp && url.room == "ws") url.room.clear();  // the WebSocket's own path
    if (!url.room.empty() && !protocol::is_room_name(url.room)) {
      throw wrong(fmt::format("a room's name is 1 to {} letters, digits, - and _", protocol::max_room_name_bytes));
    }
    rest = rest.substr(0, slash);
  }
  const bool bracketed = rest.starts_with('[');
  const std::size_t host_end = std::min(rest.size(), rest.find(bracketed ? ']' : ':'));
  if (bracketed && host_end == rest.size()) throw wrong("the ] is missing");
  url.host = bracketed ? rest.substr(1, host_end - 1) : rest.substr(0, host_end);
  rest.remove_prefix(host_end + (bracketed ? 1 : 0));
  if (std::ranges::count(rest, ':') > 1) throw wrong("put an IPv6 address in brackets, as in udp://[::1]:7777");
  if (url.host.empty()) throw wrong("the host is missing");
  if (!rest.empty()) {
    const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), url.port);
    if (rest[0] != ':' || error != std::errc() || end != rest.data() + rest.size() || url.port == 0)
      throw wrong("the port must be from 1 to 65535");
  }
  return url;
}

std::string Url::authority() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

std::string Url::to_string() const {
  return fmt::format("{}://{}", scheme_names.at(static_cast<std::size_t>(scheme)), authority());
}

}  // namespace tickflock::client
