#include "server/os/interfaces.hpp"

#include <winsock2.h>
// This one needs the one above.
#include <iphlpapi.h>

#include <boost/nowide/convert.hpp>

namespace tickflock::os {
namespace {

/// An adapter may appear between being told the list's size and asking for the list.
constexpr int max_tries = 4;

/// The first links to the others, which lie in the rest of the vector's memory. It is empty if Windows gives no list.
std::vector<IP_ADAPTER_ADDRESSES> list_adapters() {
  constexpr ULONG left_out =
      ULONG{GAA_FLAG_SKIP_ANYCAST} | ULONG{GAA_FLAG_SKIP_MULTICAST} | ULONG{GAA_FLAG_SKIP_DNS_SERVER};
  ULONG bytes = 16384;
  for (int tries = 0; tries < max_tries; ++tries) {
    std::vector<IP_ADAPTER_ADDRESSES> list((bytes / sizeof(IP_ADAPTER_ADDRESSES)) + 1);
    if (GetAdaptersAddresses(AF_INET, left_out, nullptr, list.data(), &bytes) == NO_ERROR) return list;
  }
  return {};
}

Interface describe(const IP_ADAPTER_ADDRESSES& adapter, const IP_ADAPTER_UNICAST_ADDRESS& own) {
  using Address = boost::asio::ip::address_v4;
  const std::uint32_t bits = ntohl(reinterpret_cast<const sockaddr_in*>(own.Address.lpSockaddr)->sin_addr.s_addr);
  Interface result{boost::nowide::narrow(adapter.FriendlyName), Address(bits), std::nullopt};
  const bool is_tunnel =
      adapter.IfType == IF_TYPE_TUNNEL || adapter.IfType == IF_TYPE_PPP || own.OnLinkPrefixLength > 30;
  if (!is_tunnel) result.broadcast = Address(bits | (~std::uint32_t{0} >> own.OnLinkPrefixLength));
  return result;
}

}  // namespace

std::vector<Interface> live_interfaces() {
  const std::vector<IP_ADAPTER_ADDRESSES> list = list_adapters();
  std::vector<Interface> all;
  for (const auto* adapter = list.empty() ? nullptr : list.data(); adapter != nullptr; adapter = adapter->Next) {
    if (adapter->OperStatus != IfOperStatusUp || adapter->IfType == IF_TYPE_SOFTWARE_LOOPBACK) continue;
    for (const auto* own = adapter->FirstUnicastAddress; own != nullptr; own = own->Next)
      all.push_back(describe(*adapter, *own));
  }
  return all;
}

}  // namespace tickflock::os
