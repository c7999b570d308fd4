// The part of the C API that finds the servers on the LAN.
#include <boost/asio/ip/address_v4.hpp>
#include <tickflock/discovery.hpp>

#include "client-sim/c/handle.hpp"

using namespace tickflock;
using namespace tickflock::c;

struct tickflock_discovery {
  Discovery discovery;
  /// As of the last update.
  std::vector<Discovery::Server> found;
  // What tickflock_get_server() returns a pointer to. There is a list of rooms for each server found.
  tickflock_server server{};
  std::vector<std::vector<tickflock_lan_room>> rooms;
};

tickflock_status tickflock_create_discovery(uint16_t port, const char* host, tickflock_discovery** discovery) {
  return guard({static_cast<const void*>(discovery)}, [&]() -> tickflock_status {
    *discovery = nullptr;
    boost::system::error_code error;
    if (host != nullptr) boost::asio::ip::make_address_v4(host, error);
    if (error) return bad_argument("the host to ask must be an IPv4 address, such as 192.168.1.2");
    *discovery = new tickflock_discovery{Discovery(port, host != nullptr ? host : "")};
    return TICKFLOCK_OK;
  });
}

tickflock_status tickflock_update_discovery(tickflock_discovery* discovery, double now) {
  return guard({discovery}, [&]() -> tickflock_status {
    const std::optional<Time> time = time_of(now);
    if (!time) return bad_time();
    discovery->discovery.update(*time);
    discovery->rooms.clear();
    discovery->found = discovery->discovery.servers();
    for (const Discovery::Server& server : discovery->found) {
      std::vector<tickflock_lan_room>& rooms = discovery->rooms.emplace_back();
      for (const Discovery::Room& room : server.rooms) rooms.push_back({room.name.c_str(), room.players});
    }
    return TICKFLOCK_OK;
  });
}

const tickflock_server* tickflock_get_server(tickflock_discovery* discovery, uint32_t index) {
  if (discovery == nullptr || index >= discovery->rooms.size()) return nullptr;
  const Discovery::Server& from = discovery->found[index];
  discovery->server = {from.url.c_str(),
                       from.name.c_str(),
                       from.game.c_str(),
                       from.needs_token ? 1 : 0,
                       static_cast<std::uint32_t>(from.rooms.size()),
                       discovery->rooms[index].data()};
  return &discovery->server;
}

tickflock_status tickflock_destroy_discovery(tickflock_discovery* discovery) {
  delete discovery;
  return TICKFLOCK_OK;
}
