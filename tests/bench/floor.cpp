// The least that any server could spend on a workload's traffic: it encrypts and sends datagrams of the given size
// and number, and decrypts the acknowledgements. It has no game, no encoding and no second thread.
//
//   tickflock-bench-floor serve CLIENTS PACKETS_A_SECOND BYTES SECONDS   prints its port, then its CPU ms a tick
//   tickflock-bench-floor ack CLIENTS PORT ACKS_A_SECOND BYTES           the clients; runs until the server is quiet
#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <cmath>
#include <ctime>
#include <map>
#include <thread>
#include <vector>

#include "protocol/secure/dtls.hpp"
#include "server/cli/command_line.hpp"
#include "server/host/transport/identity.hpp"
#include "server/host/transport/udp_socket.hpp"
#include "server/os/process.hpp"

namespace tickflock {
namespace {

using namespace std::chrono_literals;
using protocol::Dtls;

constexpr int tick_rate = 30;
constexpr auto max_setup_time = 60s;

void feed(Dtls& dtls, Bytes datagram) {
  dtls.feed(datagram);
  while (dtls.next_packet()) {
  }
}

void serve(std::size_t clients, double packets_per_second, std::size_t bytes, double seconds) {
  const std::string pem = host::Identity::generate_pem();
  const host::Identity identity(pem, pem);
  host::UdpSocket socket("127.0.0.1", 0, host::UdpSocket::Mode::segments);
  fmt::print("{}\n", socket.port());
  std::fflush(stdout);

  std::vector<std::unique_ptr<Dtls>> by_port(65536);
  std::vector<Dtls*> peers;
  const auto receive = [&] {
    for (std::size_t count = host::UdpSocket::batch_size; count == host::UdpSocket::batch_size;) {
      const auto datagrams = socket.receive();
      count = datagrams.size();
      for (const auto& [path, datagram] : datagrams) {
        auto& peer = by_port[path.remote.port];
        if (!peer)
          peers.push_back(
              (peer = std::make_unique<Dtls>(identity.dtls(), Dtls::Side::server, [&socket, to = path](Bytes out) {
                 socket.send(to, out);
               })).get());
        feed(*peer, datagram);
      }
    }
    host::UdpSocket::flush();
  };
  for (const Time end = Clock::now() + max_setup_time;
       std::ranges::count_if(peers, &Dtls::established) < static_cast<std::ptrdiff_t>(clients); receive()) {
    if (Clock::now() > end) throw std::runtime_error("the clients did not connect");
    socket.wait_readable(10ms);
  }

  const std::vector<std::uint8_t> packet(bytes);
  const auto ticks = static_cast<int>(seconds * tick_rate);
  const Time start = Clock::now();
  std::clock_t cpu_at_start = 0;
  double owed = 0;
  for (int tick = -tick_rate; tick < ticks; ++tick) {  // the first second warms up
    if (tick == 0) cpu_at_start = std::clock();
    std::this_thread::sleep_until(start + (Duration(1s) * (tick + tick_rate) / tick_rate));
    receive();
    for (Dtls* peer : peers) {
      for (owed += packets_per_second / tick_rate; owed >= 1; owed -= 1) peer->send(packet);
    }
    host::UdpSocket::flush();
  }
  fmt::print("{}\n", static_cast<double>(std::clock() - cpu_at_start) * 1000 / CLOCKS_PER_SEC / ticks);
}

void acknowledge(std::size_t clients, std::uint16_t port, double acks_per_second, std::size_t bytes) {
  struct Client {
    int socket;
    std::unique_ptr<Dtls> dtls;
    Time next_ack;
  };
  const protocol::SslContext context = protocol::make_ssl_context(true);
  const int events = epoll_create1(0);
  const sockaddr_in server{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  const Duration interval = from_seconds(1 / acks_per_second);
  const std::vector<std::uint8_t> ack(bytes);
  std::vector<Client> all;
  std::array<epoll_event, 256> ready{};
  std::array<std::uint8_t, 1500> buffer{};
  for (Time heard = Clock::now(), next_round = heard; Clock::now() - heard < 1s;) {
    if (all.size() < clients && (all.size() < 8 || all[all.size() - 8].dtls->established())) {
      const int own = ::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
      epoll_event interest{EPOLLIN, {.u64 = all.size()}};
      if (connect(own, reinterpret_cast<const sockaddr*>(&server), sizeof server) != 0 ||
          epoll_ctl(events, EPOLL_CTL_ADD, own, &interest) != 0)
        throw std::runtime_error("cannot open a socket");
      all.push_back({own,
                     std::make_unique<Dtls>(*context, Dtls::Side::client,
                                            [own](Bytes out) { send(own, out.data(), out.size(), 0); }),
                     Clock::now()});
      all.back().dtls->next_packet();
    }
    const auto count = static_cast<std::size_t>(std::max(0, epoll_wait(events, ready.data(), ready.size(), 2)));
    for (const epoll_event& event : std::span(ready).first(count)) {
      const Client& client = all[event.data.u64];
      for (ssize_t size = 0; (size = recv(client.socket, buffer.data(), buffer.size(), 0)) > 0; heard = Clock::now())
        feed(*client.dtls, Bytes(buffer).first(static_cast<std::size_t>(size)));
    }
    const Time now = Clock::now();
    if (now < next_round) continue;
    next_round = now + 2ms;
    for (Client& client : all) {
      if (now < client.next_ack) continue;
      client.next_ack += interval;
      client.dtls->on_timer();
      client.dtls->send(ack);
    }
  }
}

}  // namespace
}  // namespace tickflock

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  return tickflock::run_program("tickflock-bench-floor", [&] {
    if (words.size() != 6) throw std::invalid_argument("./dev bench net runs this; floor.cpp gives its arguments");
    tickflock::os::raise_open_file_limit();
    if (words[1] == "serve") {
      tickflock::serve(std::stoul(words[2]), std::stod(words[3]), std::stoul(words[4]), std::stod(words[5]));
    } else {
      tickflock::acknowledge(std::stoul(words[2]), static_cast<std::uint16_t>(std::stoul(words[3])),
                             std::stod(words[4]), std::stoul(words[5]));
    }
    return 0;
  });
}
