#include "server/os/interfaces.hpp"

#include <ifaddrs.h>
#include <linux/if.h>

#include <memory>

namespace tickflock::os {

std::vector<Interface> live_interfaces() {
  using Address = boost::asio::ip::address_v4;
  const auto bits = [](const sockaddr* address) {
    return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr);
  };
  std::vector<Interface> all;
  ifaddrs* first = nullptr;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(getifaddrs(&first) == 0 ? first : nullptr, freeifaddrs);
  for (const ifaddrs* entry = list.get(); entry != nullptr; entry = entry->ifa_next) {
    // IFF_RUNNING follows the carrier by up to a second, which a server that starts with its network would fall into.
    const bool live = (entry->ifa_flags & (unsigned{IFF_RUNNING} | unsigned{IFF_LOWER_UP})) != 0 &&
                      (entry->ifa_flags & IFF_LOOPBACK) == 0;
    if (!live || entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET) continue;
    Interface& added = all.emplace_back(Interface{entry->ifa_name, Address(bits(entry->ifa_addr)), std::nullopt});
    if ((entry->ifa_flags & IFF_BROADCAST) != 0)
      added.broadcast = Address(bits(entry->ifa_addr) | ~bits(entry->ifa_netmask));
  }
  return all;
}

}  // namespace tickflock::os
