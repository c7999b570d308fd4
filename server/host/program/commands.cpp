#include "server/host/program/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "protocol/base/text.hpp"
#include "server/cli/command_line.hpp"
#include "server/host/admin/http_client.hpp"
#include "server/host/lobby/options.hpp"
#include "server/host/lobby/tokens.hpp"
#include "server/host/program/config.hpp"
#include "server/host/room/failure.hpp"
#include "server/host/storage/replay.hpp"

namespace tickflock {

int host::token_command(const detail::Program& program, std::span<char*> arguments) {
  std::string secret_file;
  std::string player;
  std::string room;
  std::string audience;
  TextMap options;
  Duration life = std::chrono::hours(1);
  Flags flags;
  flags.text("--join-secret-file", secret_file, "FILE", "The server's secret");
  flags.text("--player", player, "NAME", "Who may join", [](const std::string& name) {
    return name.size() <= 128 && detail::is_utf8(name) ? "" : "must be at most 128 bytes of UTF-8";
  });
  flags.text("--room", room, "NAME", "The one room that they may join; any by default", [](const std::string& name) {
    return protocol::is_room_name(name) ? "" : "must be 1 to 32 letters, digits, - and _";
  });
  flags.pairs("--room-option", options, "One of the room's options; may be repeated");
  flags.text("--token-audience", audience, "TEXT", "The server's, if it has one");
  flags.seconds("--seconds", life, 1, 1e9, "Until it expires");
  CommandLine command_line(flags, program.name + " token", "Prints a token with which a player can join.");
  if (!command_line.parse(arguments)) return 0;
  command_line.read_environment();
  if (secret_file.empty() || player.empty()) throw os::UsageError("token needs --join-secret-file and --player");
  if (const auto problem = failure_of([&] { read_options(*program.game.schema, Role::room_options, options); }))
    throw os::UsageError("--room-option: " + *problem);
  std::cout << make_token(read_join_secret(secret_file), player, room, audience,
                          std::chrono::system_clock::now() + life, options)
            << "\n";
  return 0;
}

int host::health_command(const detail::Program& program, std::span<char*> arguments) {
  bool live = false;
  Flags flags;
  flags.toggle("--live", live, "Ask /livez, which a server passes even when it is full or stopping");
  const auto config = read_config(
      program, arguments,
      "With `health` first: asks the server that has these settings for /healthz, and exits 0 if it is well.", flags);
  if (!config) return 0;
  std::string address;
  std::uint16_t port = 0;
  const bool is_in_file =
      !config->admin_port_is_argument && (std::ifstream(config->admin_address_file) >> address >> port);
  if (!is_in_file) {
    address = config->local_admin_address();
    port = config->admin_port;
  }
  const auto [status, body] = admin::HttpClient(address, port).request("GET", live ? "/livez" : "/healthz");
  if (status != 200)
    throw std::runtime_error(fmt::format("admin port {}: {}", port, protocol::printable(os::trim(body))));
  std::cout << "ok\n";
  return 0;
}

int host::replay_command(const detail::Program& program, std::span<char*> arguments) {
  bool serves = false;
  Flags own_flags;
  own_flags.toggle("--serve", serves,
                   "Play it to clients and the inspector instead; this has more flags in its --help");
  // The other flags depend on this one, so it is looked for first.
  const bool is_games_own = CommandLine::values(program.game_flags).contains("serve");
  if (!is_games_own && std::ranges::count(arguments, std::string_view("--serve")) != 0) {
    const std::optional<Config> config = read_replay_config(program, arguments, own_flags);
    return config ? serve(program, *config) : 0;
  }

  Flags flags;
  CommandLine command_line(flags, program.name + " replay",
                           "Runs a recording again as fast as it can, and exits 0 if every checksum matches. "
                           "The game's flags are as recorded, unless they are given here.");
  command_line.adopt(program.game_flags);
  command_line.adopt_where_free(own_flags);
  command_line.operand_name = "FILE";
  if (!command_line.parse(arguments)) return 0;
  if (serves) throw os::UsageError("--serve takes no value");
  const std::string& file = command_line.operand;

  const Time start = Clock::now();
  const storage::ReplayResult result = storage::read_file(file, [&](std::istream& in) {
    return storage::replay(in, program.game, [&](const auto& values) { command_line.read_values(values, file); });
  });
  for (const std::string& note : result.notes) fmt::print("{}\n", note);
  if (result.difference) {
    fmt::print("{}\n", *result.difference);
    if (result.build != storage::describe_build())
      fmt::print("It was recorded by {}, and this is {}.\n", result.build, storage::describe_build());
    return 1;
  }
  fmt::print("All {} checksums match: {} ticks and {} commands in {} {}. {:.1f} s of play took {:.2f} s.\n",
             result.checksums, result.ticks, result.commands, result.rooms, result.rooms == 1 ? "room" : "rooms",
             result.seconds, to_seconds(Clock::now() - start));
  if (result.cut_off) fmt::print("The recording is cut off: it ends before its server stopped.\n");
  return 0;
}

int detail::run_server(const std::string& name, const std::string& description, const GameDefinition& game,
                       const Flags& flags, Page page, const std::string& page_policy, const JobHandlers& jobs,
                       std::span<char*> arguments) {
  const Program program{name, description, game, flags, page, page_policy, jobs};
  return run_program(program.name, [&] {
    const std::string_view command = arguments.size() > 1 ? arguments[1] : "";
    if (command == "health") return host::health_command(program, arguments.subspan(2));
    if (command == "replay") return host::replay_command(program, arguments.subspan(2));
    if (command == "token") return host::token_command(program, arguments.subspan(2));
    return host::serve_command(program, arguments.subspan(1));
  });
}

}  // namespace tickflock
