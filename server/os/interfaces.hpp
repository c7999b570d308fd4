#pragma once

#include <boost/asio/ip/address_v4.hpp>
#include <optional>
#include <string>
#include <vector>

namespace tickflock::os {

struct Interface {
  std::string name;
  boost::asio::ip::address_v4 address;
  /// Nothing for a tunnel.
  std::optional<boost::asio::ip::address_v4> broadcast;
};

/// This machine's IPv4 interfaces that have a carrier, loopback aside.
std::vector<Interface> live_interfaces();

}  // namespace tickflock::os
