// tickflock-bench-attacker PORT SECONDS: does its worst to a server on 127.0.0.1, then prints what it did.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <deque>
#include <movers.hpp>
#include <tickflock/client.hpp>
#include <tickflock/network.hpp>
#include <tickflock/random.hpp>

#include "protocol/secure/dtls.hpp"
#include "server/cli/command_line.hpp"
#include "server/os/process.hpp"

namespace tickflock {
namespace {

using namespace std::chrono_literals;

constexpr double junk_per_second = 20'000;
constexpr std::size_t handshakes = 1000;
constexpr std::size_t stalled_connections = 200;

/// Connected to the server.
class Socket {
 public:
  Socket(int type, std::uint16_t port) : descriptor_(socket(AF_INET, type, 0)) {
    const sockaddr_in server{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    if (connect(descriptor_, reinterpret_cast<const sockaddr*>(&server), sizeof server) != 0)
      throw std::runtime_error("cannot connect");
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { close(descriptor_); }

  void write(Bytes bytes) const { send(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT); }
  /// 0 once it is closed, and negative if nothing has come.
  [[nodiscard]] ssize_t read(std::span<std::uint8_t> out) const {
    return recv(descriptor_, out.data(), out.size(), MSG_DONTWAIT);
  }

 private:
  int descriptor_;
};

/// Returns the cookie, which makes the server do the costly half of a handshake, and then says no more.
struct Abandoner {
  Abandoner(SSL_CTX& context, std::uint16_t port)
      : socket(SOCK_DGRAM, port),
        dtls(std::in_place, context, protocol::Dtls::Side::client, [this](Bytes datagram) { socket.write(datagram); }) {
    dtls->next_packet();
  }

  void update() {
    std::array<std::uint8_t, 1500> datagram{};
    const ssize_t size = dtls ? socket.read(datagram) : 0;
    if (size <= 0) return;
    dtls->feed(Bytes(datagram).first(static_cast<std::size_t>(size)));
    dtls->next_packet();
    dtls.reset();
  }

  Socket socket;
  std::optional<protocol::Dtls> dtls;
};

void attack(std::uint16_t port, double seconds) {
  Random random(1);
  std::vector<std::uint8_t> noise(4096);
  for (std::uint8_t& byte : noise) byte = static_cast<std::uint8_t>(random());
  const protocol::SslContext context = protocol::make_ssl_context(true);
  std::vector<std::uint8_t> hello;
  protocol::Dtls(*context, protocol::Dtls::Side::client, [&](Bytes datagram) {
    hello.assign(datagram.begin(), datagram.end());
  }).next_packet();

  const Socket junk(SOCK_DGRAM, port);
  std::deque<Abandoner> abandoners;
  std::vector<std::optional<Socket>> stalled(stalled_connections);
  Network network;
  Client flooder(network.endpoint(fmt::format("udp://127.0.0.1:{}", port)),
                 {.schema = &movers::Types::schema(), .decode = false});
  for (int count = 0; count < 10; ++count) flooder.send(movers::RightMouse{}, movers::MouseDown{});

  std::uint64_t junk_sent = 0;
  std::size_t rounds = 0;
  const Time start = Clock::now();
  for (double elapsed = 0; elapsed < seconds; elapsed = to_seconds(Clock::now() - start)) {
    // One in ten is a real ClientHello, which costs the server a cookie.
    for (; static_cast<double>(junk_sent) < elapsed * junk_per_second; ++junk_sent) {
      junk.write(junk_sent % 10 == 0 ? Bytes(hello) : Bytes(noise).subspan(random.below(2048), 1 + random.below(1200)));
    }
    while (static_cast<double>(abandoners.size()) < elapsed / seconds * handshakes)
      abandoners.emplace_back(*context, port);
    for (Abandoner& abandoner : abandoners) abandoner.update();
    if (rounds++ % 100 == 0) {
      for (std::optional<Socket>& connection : stalled) {
        if (!connection || connection->read(noise) == 0)
          connection.emplace(SOCK_STREAM, port).write(protocol::as_bytes("GET / HTTP/1.1\r\nHost: slow"));
      }
    }
    while (flooder.pending_commands() < Client::max_pending_commands)
      flooder.send(movers::LeftMouse{}, movers::MouseDown{static_cast<float>(random.below(100)), 0});
    flooder.update(Clock::now());
    network.run_until(Clock::now() + 1ms);
  }
  fmt::print(
      "{} junk datagrams, {} handshakes abandoned, {} TCP connections kept stalled, {} commands queued of which {} "
      "were applied\n",
      junk_sent, std::ranges::count_if(abandoners, [](const Abandoner& one) { return !one.dtls; }), stalled.size(),
      flooder.stats().commands_sent, flooder.stats().last_applied);
}

}  // namespace
}  // namespace tickflock

int main(int argc, char** argv) {
  return tickflock::run_program("tickflock-bench-attacker", [&] {
    if (argc != 3) throw std::invalid_argument("give a port on 127.0.0.1 and the seconds");
    tickflock::os::raise_open_file_limit();
    tickflock::attack(static_cast<std::uint16_t>(std::stoul(argv[1])), std::min(600.0, std::stod(argv[2])));
    return 0;
  });
}
