#include "server/host/program/banner.hpp"

#include <spdlog/spdlog.h>

#include "server/host/program/addresses.hpp"

namespace tickflock::host {
namespace {

constexpr std::size_t max_listed_addresses = 6;
constexpr std::size_t wanted_receive_buffer_bytes = std::size_t{1} << 20U;

}  // namespace

void announce(const std::string& program, const Service& service) {
  const Config& config = service.config();
  spdlog::info("{} {}: {} ticks/s, world size {}, seed {}, {} room threads", program, TICKFLOCK_VERSION,
               config.room.tick_rate, config.room.world_size, config.room.seed, config.threads);
  spdlog::info("listening on port {} (UDP and TCP), admin port {}", service.port(), service.admin_port());
  spdlog::info("certificate fingerprint {}", service.fingerprint());
  if (service.udp().receive_buffer_bytes() < wanted_receive_buffer_bytes) {
    spdlog::info(
        "for more than about 1000 clients, raise the UDP buffers: sysctl net.core.rmem_max=4194304 "
        "net.core.wmem_max=4194304");
  }

  std::vector<HostAndPort> addresses = reachable_addresses(config.bind, service.port());
  if (const auto advertised = parse_host_and_port(config.advertise, service.port())) {
    addresses = {*advertised};
  } else if (config.bind.empty() && in_container()) {
    addresses = {{"localhost", service.port()}};
    spdlog::info(
        "in a container: other machines use the host's address and its published port, which --advertise HOST:PORT "
        "shows here");
  }
  addresses.resize(std::min(addresses.size(), max_listed_addresses), addresses.front());
  for (const HostAndPort& address : addresses) spdlog::info("play at udp://{}", address.to_string());
}

}  // namespace tickflock::host
