// ./dev bench threads: how long a tick of `city` takes on one thread and on several.
//
// The clients are in this process and run between the ticks, so every core is the server's while it is timed. It still
// decrypts and encrypts each packet, and sends it through a real socket.
#include "server/os/threads.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <boost/asio/ip/udp.hpp>
#include <deque>
#include <movers_game.hpp>
#include <tickflock/testing.hpp>

#include "client-sim/bots/movers/behaviours.hpp"
#include "client-sim/bots/swarm.hpp"
#include "protocol/secure/dtls.hpp"
#include "server/cli/command_line.hpp"
#include "server/host/scheduler/thread_crew.hpp"
#include "server/host/transport/identity.hpp"
#include "server/host/transport/mailbox.hpp"
#include "server/host/transport/udp_socket.hpp"
#include "server/os/process.hpp"
#include "server/testing/internals.hpp"

namespace tickflock {
namespace {

using namespace std::chrono_literals;
using boost::asio::ip::udp;
using protocol::Dtls;

constexpr int rounds = 15;
/// Every bot gives one order in this many.
constexpr int ticks_per_round = 60;
constexpr double target_ratio = 0.65;

/// The server's socket, and one for each client as in the real `city`. What those receive is thrown away.
struct Sink {
  host::UdpPath add_client() {
    udp::socket& socket = clients.emplace_back(io, udp::endpoint(boost::asio::ip::address_v4::loopback(), 0));
    socket.non_blocking(true);
    return {{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, 127, 0, 0, 1}, socket.local_endpoint().port()}};
  }

  void drain() {
    std::array<std::uint8_t, 1> first_byte{};
    for (udp::socket& socket : clients) {
      for (boost::system::error_code error; !error;) socket.receive(boost::asio::buffer(first_byte), 0, error);
    }
  }

  std::string pem = host::Identity::generate_pem();
  host::Identity identity{pem, pem};
  protocol::SslContext client_context = protocol::make_ssl_context(true);
  host::UdpSocket server{"127.0.0.1", 0, host::UdpSocket::Mode::segments};
  boost::asio::io_context io;
  std::deque<udp::socket> clients;
};

/// A virtual connection that also does all that a real one would cost the server.
class SealedTransport final : public host::Transport {
 public:
  SealedTransport(std::unique_ptr<Transport> plain, Sink& sink, const host::UdpPath& path)
      : plain_(std::move(plain)),
        server_(sink.identity.dtls(), Dtls::Side::server,
                [this, &sink, path](Bytes datagram) {
                  is_open_ ? sink.server.send(path, datagram) : static_cast<void>(to_client_.put(datagram, {}));
                }),
        client_(*sink.client_context, Dtls::Side::client,
                [this](Bytes datagram) { to_server_.put(datagram, arrival_); }) {
    client_.next_packet();
    for (int flight = 0; flight < 4; ++flight) {
      feed_all(to_server_, server_);
      feed_all(to_client_, client_);
    }
    is_open_ = server_.established() && client_.established();
    if (!is_open_) throw std::runtime_error("the handshake failed");
  }

  /// Between ticks.
  void seal_arrivals() {
    while (const auto packet = plain_->receive()) {
      arrival_ = packet->arrival;
      client_.send(packet->bytes);
    }
  }

  std::optional<Packet> receive() override {
    const auto datagram = to_server_.take();
    if (!datagram) return std::nullopt;
    server_.feed(datagram->bytes);
    return Packet{server_.next_packet().value_or(Bytes()), datagram->arrival};
  }
  void send(Bytes packet) override {
    server_.send(packet);
    plain_->send(packet);
  }
  [[nodiscard]] bool closed() const override { return server_.closed(); }
  [[nodiscard]] const std::atomic<bool>* doorbell() const override { return &to_server_.waiting(); }
  [[nodiscard]] std::string describe() const override { return "sealed"; }

 private:
  static void feed_all(host::Mailbox& mailbox, Dtls& dtls) {
    while (const auto datagram = mailbox.take()) {
      dtls.feed(datagram->bytes);
      dtls.next_packet();
    }
  }

  std::unique_ptr<Transport> plain_;
  host::Mailbox to_server_, to_client_;
  bool is_open_ = false;
  Time arrival_;
  Dtls server_, client_;
};

class City {
 public:
  explicit City(unsigned threads)
      : crew_(threads, threads - 1),
        fixture_([](movers::World& world) { movers::set_up(world, {}); },
                 {.settings = {.world_size = workload.world_size}}),
        swarm_(
            {.plan = {.bots = workload.bots, .warm_up = 5s, .duration = 1h, .verify_percent = 0},
             .client = {.schema = &movers::Types::schema()},
             .endpoint = [this](std::size_t) { return fixture_.endpoint(std::make_shared<testing::Path>()); },
             .behaviour = [](std::size_t bot, Random random) { return movers::make_wanderer(workload, bot, random); }},
            fixture_.now()) {
    auto& server = internals(fixture_);
    server.crew = threads > 1 ? &crew_ : nullptr;
    fixture_.restart();
    server.admit = [this, admit = server.admit](const auto& request, auto plain) {
      auto sealed = std::make_unique<SealedTransport>(std::move(plain), sink_, sink_.add_client());
      links_.push_back(sealed.get());
      admit(request, std::move(sealed));
    };
    server.tick_room = [this, tick = server.tick_room] {
      for (SealedTransport* link : links_) link->seal_arrivals();
      const Time start = Clock::now();
      tick();
      host::UdpSocket::flush();
      spent_ += Clock::now() - start;
      sink_.drain();
    };
    fixture_.on_frame = [this](Time now) { swarm_.update(now); };
    if (!fixture_.run_until([&] { return swarm_.phase() == bots::Swarm::Phase::playing; }, 120s))
      throw std::runtime_error("the bots did not come to play");
  }

  double milliseconds_per_tick() {
    spent_ = {};
    fixture_.tick(ticks_per_round);
    if (!swarm_.report().failures.empty()) throw std::runtime_error(swarm_.report().failures[0]);
    return to_milliseconds(spent_) / ticks_per_round;
  }

  [[nodiscard]] std::uint64_t bytes_sent() const { return fixture_.bytes_sent(); }

 private:
  static constexpr const movers::Workload& workload = movers::workloads[4];

  Sink sink_;
  host::ThreadCrew crew_;
  testing::Fixture<movers::Types> fixture_;
  bots::Swarm swarm_;
  /// No client leaves, so all of these last.
  std::vector<SealedTransport*> links_;
  Duration spent_{};
};

int run() {
  spdlog::set_level(spdlog::level::warn);
  const unsigned threads = std::max(2U, os::usable_cores());
  os::raise_open_file_limit();
  City alone(1);
  City shared(threads);
  std::vector<std::pair<double, double>> times;
  for (int round = 0; round < rounds; ++round) {
    const double on_one = alone.milliseconds_per_tick();
    times.emplace_back(on_one, shared.milliseconds_per_tick());
  }
  if (alone.bytes_sent() != shared.bytes_sent()) throw std::runtime_error("the two rooms did not send the same");

  const auto ratio = [](const std::pair<double, double>& both) { return both.second / both.first; };
  std::ranges::sort(times, {}, ratio);
  const auto median = times[times.size() / 2];
  fmt::print("| One thread, ms | {} threads, ms | Ratio | In all rounds |\n|--:|--:|--:|--:|\n", threads);
  fmt::print("| {:.1f} | {:.1f} | {:.2f} | {:.2f} to {:.2f} |\n", median.first, median.second, ratio(median),
             ratio(times.front()), ratio(times.back()));
  return ratio(median) <= target_ratio ? 0 : 1;
}

}  // namespace
}  // namespace tickflock

int main() { return tickflock::run_program("tickflock-bench-threads", tickflock::run); }
