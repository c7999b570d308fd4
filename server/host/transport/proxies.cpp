#include "server/host/transport/proxies.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/asio/ip/network_v6.hpp>

#include "server/host/transport/listening.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::host {
namespace {

namespace ip = boost::asio::ip;
using Words = std::vector<std::string>;

constexpr unsigned short address_bits = 128;
constexpr unsigned short v4_bits = 32;
constexpr unsigned short subscriber_bits = 64;

Words split(std::string_view text, const char* separators) {
  Words words;
  boost::split(words, text, boost::is_any_of(separators));
  for (std::string& word : words) boost::trim_if(word, boost::is_any_of(" \t\""));
  std::erase(words, "");
  return words;
}

Ip first_of(const Ip& address, unsigned short prefix_bits) {
  return ip::network_v6(ip::address_v6(address), prefix_bits).network().to_bytes();
}

std::optional<Ip> parse_address(const std::string& text) {
  boost::system::error_code error;
  const ip::address address = ip::make_address(text, error);
  return error ? std::nullopt : std::optional(mapped(address));
}

/// Some proxies add the port, as in 192.0.2.1:80 and [2001:db8::1]:80.
std::string without_port(const std::string& text) {
  if (text.starts_with('[')) return text.substr(1, text.find(']') - 1);
  return std::ranges::count(text, ':') == 1 ? text.substr(0, text.find(':')) : text;
}

/// A value for each proxy, the nearest last: from a header of its own, or else from `Forwarded: name=value; ...`.
Words values_of(const std::string& header, const std::string& name, const std::string& standard) {
  Words values = split(header, ",");
  if (!values.empty()) return values;
  for (const std::string& pair : split(standard, ",;")) {
    const Words sides = split(pair, "=");
    if (sides.size() == 2 && boost::iequals(sides[0], name)) values.push_back(sides[1]);
  }
  return values;
}

}  // namespace

std::string limit_key(const Ip& address) {
  const bool is_v4 = ip::address_v6(address).is_v4_mapped();
  const Ip key = is_v4 ? address : first_of(address, subscriber_bits);
  return {key.begin(), key.end()};
}

std::optional<TrustedProxies> TrustedProxies::parse(std::string_view list) {
  TrustedProxies proxies;
  for (const std::string& word : split(list, ", ")) {
    const std::size_t slash = word.find('/');
    const std::optional<Ip> address = parse_address(word.substr(0, slash));
    const unsigned short most = word.find(':') == std::string::npos ? v4_bits : address_bits;
    const auto bits = slash == std::string::npos ? most : os::parse_number<unsigned short>(word.substr(slash + 1));
    if (!address || !bits || *bits > most) return std::nullopt;
    const auto prefix_bits = static_cast<unsigned short>(address_bits - most + *bits);
    proxies.networks_.push_back({first_of(*address, prefix_bits), prefix_bits});
  }
  return proxies;
}

bool TrustedProxies::contains(const Ip& address) const {
  return std::ranges::any_of(
      networks_, [&](const Network& network) { return first_of(address, network.prefix_bits) == network.first; });
}

// Each proxy appends the address that it heard from. So the list is read from its end, for as long as the one who wrote
// is trusted: whatever stands further left, the client may have made up.
TrustedProxies::Client TrustedProxies::client_of(const Ip& peer, const ForwardingHeaders& headers) const {
  Client client{peer};
  if (!contains(peer)) return client;
  Words addresses = values_of(headers.addresses, "for", headers.standard);
  for (; !addresses.empty() && contains(client.address); addresses.pop_back()) {
    const std::optional<Ip> address = parse_address(without_port(addresses.back()));
    if (!address) break;
    client.address = *address;
  }
  // The first proxy is the one that the client spoke to. A client that lies here harms only itself.
  const Words schemes = values_of(headers.schemes, "proto", headers.standard);
  client.used_https = !schemes.empty() && (boost::iequals(schemes[0], "https") || boost::iequals(schemes[0], "wss"));
  if (const Words hosts = values_of(headers.hosts, "host", headers.standard); !hosts.empty()) client.host = hosts[0];
  return client;
}

}  // namespace tickflock::host
