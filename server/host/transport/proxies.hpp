#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickflock::host {

/// An IP address. IPv4 ones are in their IPv6-mapped form.
using Ip = std::array<std::uint8_t, 16>;

/// What the limits for each address count a client under. For IPv6 it is the /64, since one machine can have all of it.
std::string limit_key(const Ip& address);

/// The headers in which proxies speak of their client. Repeated ones are joined with commas.
struct ForwardingHeaders {
  /// X-Forwarded-For, X-Forwarded-Proto and X-Forwarded-Host.
  std::string addresses, schemes, hosts;
  /// RFC 7239's Forwarded, which counts only where the header above is missing.
  std::string standard;
};

/// The proxies of --trusted-proxies. Anyone can send forwarding headers, so only theirs are believed.
class TrustedProxies {
 public:
  struct Client {
    Ip address;
    bool used_https = false;
    /// The name that it asked for; empty if no proxy says.
    std::string host;
  };

  /// Addresses and networks such as 10.0.0.0/8, with commas or spaces between them. Nothing if one is neither.
  static std::optional<TrustedProxies> parse(std::string_view list);

  [[nodiscard]] bool contains(const Ip& address) const;
  /// Who made a request that came from `peer`.
  [[nodiscard]] Client client_of(const Ip& peer, const ForwardingHeaders& headers) const;

 private:
  struct Network {
    Ip first;
    unsigned short prefix_bits;
  };

  std::vector<Network> networks_;
};

}  // namespace tickflock::host
