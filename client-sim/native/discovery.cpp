#include "protocol/wire/discovery.hpp"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <map>
#include <tickflock/discovery.hpp>

#include "protocol/base/text.hpp"
#include "server/os/interfaces.hpp"

namespace tickflock {
namespace {

using namespace std::chrono_literals;
namespace ip = boost::asio::ip;

constexpr auto ask_interval = 1s;
constexpr auto forget_time = 4s;
constexpr std::size_t max_servers = 256;
constexpr int max_answers_per_update = 64;

// 255.255.255.255 would leave by one interface only, so each network is asked by its own broadcast address.
std::vector<ip::address_v4> networks() {
  std::vector<ip::address_v4> all{ip::address_v4::loopback()};
  for (const os::Interface& interface : os::live_interfaces()) {
    if (interface.broadcast) all.push_back(*interface.broadcast);
  }
  return all;
}

Discovery::Server describe(const wire::Discovery& answer, const ip::udp::endpoint& sender) {
  Discovery::Server server{"udp://" + sender.address().to_string() + ":" + std::to_string(sender.port()),
                           protocol::printable(protocol::text_of(answer.name()), 64),
                           protocol::printable(protocol::text_of(answer.game()), 64),
                           answer.needs_token(),
                           {}};
  for (flatbuffers::uoffset_t at = 0; answer.rooms() != nullptr && at < answer.rooms()->size(); ++at) {
    const wire::RoomInfo& room = *answer.rooms()->Get(at);
    if (protocol::is_room_name(room.name()->string_view()))
      server.rooms.push_back({room.name()->str(), room.players()});
  }
  return server;
}

}  // namespace

struct Discovery::State {
  struct Heard {
    Server server;
    Time last;
  };

  boost::asio::io_context io;
  ip::udp::socket socket{io, ip::udp::v4()};
  std::uint16_t port = 0;
  std::vector<ip::address_v4> hosts;
  Time next_question;
  std::map<std::uint64_t, Heard> heard;
};

Discovery::Discovery(std::uint16_t port, const std::string& host) : state_(std::make_unique<State>()) {
  state_->port = port;
  if (!host.empty()) state_->hosts.push_back(ip::make_address_v4(host));
  state_->socket.non_blocking(true);
  state_->socket.set_option(boost::asio::socket_base::broadcast(host.empty()));
}

Discovery::~Discovery() = default;

void Discovery::update(Time now) {
  State& own = *state_;
  boost::system::error_code error;
  if (now >= own.next_question) {
    own.next_question = now + ask_interval;
    const std::vector<std::uint8_t> question = protocol::discovery_question();
    for (const ip::address_v4& host : own.hosts.empty() ? networks() : own.hosts)
      own.socket.send_to(boost::asio::buffer(question), {host, own.port}, 0, error);
  }
  alignas(8) std::array<std::uint8_t, protocol::max_datagram_bytes> buffer{};
  for (int count = 0; count < max_answers_per_update; ++count) {
    ip::udp::endpoint sender;
    const std::size_t size = own.socket.receive_from(boost::asio::buffer(buffer), sender, 0, error);
    if (error) break;
    const wire::Discovery* answer = protocol::read_discovery(Bytes(buffer).first(size), protocol::answer_identifier);
    if (answer == nullptr || (own.heard.size() >= max_servers && !own.heard.contains(answer->instance()))) continue;
    State::Heard& entry = own.heard[answer->instance()];
    Server server = describe(*answer, sender);
    // One that answers from two addresses keeps the first, for as long as that one answers.
    if (entry.server.url.empty() || entry.server.url == server.url) entry = {std::move(server), now};
  }
  std::erase_if(own.heard, [&](const auto& entry) { return now - entry.second.last > forget_time; });
}

std::vector<Discovery::Server> Discovery::servers() const {
  std::vector<Server> all;
  all.reserve(state_->heard.size());
  for (const auto& [instance, entry] : state_->heard) all.push_back(entry.server);
  std::ranges::stable_sort(all, {}, &Server::name);
  return all;
}

}  // namespace tickflock
