#include <fmt/core.h>

#include <thread>

#include "client-sim/bots/connect_flags.hpp"
#include "client-sim/viewer/list_screen.hpp"
#include "client-sim/viewer/play_screen.hpp"
#include "client-sim/viewer/window.hpp"
#include "server/cli/command_line.hpp"

namespace {

using namespace std::chrono_literals;
using tickflock::Clock;
using tickflock::Time;

/// Where the display does not pace the frames.
constexpr auto min_frame_time = 4ms;

int print_servers(std::uint16_t port) {
  tickflock::Discovery discovery(port);
  for (const Time end = Clock::now() + 1500ms; Clock::now() < end; std::this_thread::sleep_for(10ms))
    discovery.update(Clock::now());
  for (const tickflock::Discovery::Server& server : discovery.servers()) {
    fmt::print("{}  {}  {}{}\n", server.url, server.game, server.name, server.needs_token ? "  (needs a token)" : "");
    for (const tickflock::Discovery::Room& room : server.rooms)
      fmt::print("  {}: {} playing\n", room.name, room.players);
  }
  if (discovery.servers().empty()) throw std::runtime_error(fmt::format("no server answered on port {}", port));
  return 0;
}

int show(const std::string& url, std::uint16_t port, const tickflock::client::ConnectFlags& connect) {
  tickflock::Network network;
  std::optional<movers::PlayScreen> play;
  std::optional<movers::ListScreen> list;
  if (!url.empty()) play.emplace(network.endpoint(url, connect.endpoint), connect.token);
  movers::Window window;
  const auto draw = [&] {
    if (play && play->finished()) play.reset();
    if (play) return play->frame(Clock::now());
    if (!list) list.emplace(port, "");
    const std::optional<std::string> chosen = list->frame(Clock::now());
    if (!chosen) return;
    try {
      play.emplace(network.endpoint(*chosen, connect.endpoint), connect.token);
      list.reset();
    } catch (const std::exception& error) {
      list.emplace(port, error.what());
    }
  };
  for (Time start = Clock::now(); window.frame(draw); start = Clock::now()) network.run_until(start + min_frame_time);

  if (!play || play->client().state() != tickflock::Client::State::playing) return 0;
  for (play->client().leave(); play->client().state() != tickflock::Client::State::closed;
       network.run_until(Clock::now() + 5ms))
    play->client().update(Clock::now());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return tickflock::run_program("tickflock-viewer", [&] {
    std::string url;
    std::uint16_t port = 7777;
    bool only_list = false;
    tickflock::client::ConnectFlags connect;
    tickflock::Flags flags;
    flags.text("--connect", url, "URL", "udp://HOST:PORT[/ROOM]; without it, the servers on the LAN are listed");
    flags.number("--port", port, 1, 65535, "On which to look for servers");
    flags.toggle("--list", only_list, "Print the servers on the LAN, and open no window");
    connect.add_to(flags);
    tickflock::CommandLine command_line(flags, "tickflock-viewer", "Plays the mover game in a window.");
    if (!command_line.parse(std::span(argv, static_cast<std::size_t>(argc)).subspan(1))) return 0;
    connect.settle();
    return only_list ? print_servers(port) : show(url, port, connect);
  });
}
