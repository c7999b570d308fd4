#include "server/host/program/config.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <iostream>

#include "protocol/base/secure_random.hpp"
#include "protocol/base/text.hpp"
#include "protocol/secure/tls.hpp"
#include "protocol/wire/constants.hpp"
#include "server/cli/command_line.hpp"
#include "server/host/program/addresses.hpp"
#include "server/host/transport/proxies.hpp"

namespace tickflock::host {
namespace {

constexpr std::size_t max_config_bytes = std::size_t{1} << 20U;
constexpr std::size_t million = 1'000'000;

std::string check_address(const std::string& text) {
  in6_addr address{};
  const bool good = inet_pton(AF_INET, text.c_str(), &address) == 1 || inet_pton(AF_INET6, text.c_str(), &address) == 1;
  return good ? "" : "must be an IP address, such as 0.0.0.0, 127.0.0.1 or ::";
}

void add_network_flags(Flags& flags, Config& config) {
  flags.section("Network");
  flags.text("--bind", config.bind, "ADDRESS", "Where to listen for players; all addresses by default", check_address);
  flags.number("--port", config.port, 0, 65535, "UDP and TCP; 0 picks a free one");
  flags.text("--advertise", config.advertise, "HOST[:PORT]", "What to tell players, behind Docker or NAT",
             [](const std::string& text) {
               return parse_host_and_port(text, 1) ? "" : "must be HOST or HOST:PORT, with an IPv6 address in brackets";
             });
  flags.text("--admin-bind", config.admin_bind, "ADDRESS", "Where to serve health, metrics and the inspector",
             check_address);
  flags.number("--admin-port", config.admin_port, 0, 65535, "0 picks a free one");
  flags.text("--name", config.name, "TEXT", "Shown in lists of servers on the LAN; the host's name by default",
             [](const std::string& text) { return text.size() <= 64 ? "" : "must be at most 64 bytes"; });
  flags.toggle("--no-discovery", config.no_discovery, "Do not answer viewers that look for servers on the LAN");
  flags.choice("--udp-io", config.udp_io, {"segments", "batches", "plain"},
               "How datagrams are moved; falls back by itself");
}

void add_world_flags(Flags& flags, RoomSettings& room) {
  flags.section("World");
  flags.number("--tick-rate", room.tick_rate, 1, protocol::max_tick_rate, "Ticks a second");
  flags.number("--world-size", room.world_size, 1, 1e6F, "The side of the square world");
  flags.number("--seed", room.seed, 0, std::numeric_limits<std::uint64_t>::max(),
               "For the game's random numbers; random and logged by default");
}

void add_view_flags(Flags& flags, RoomSettings& room) {
  flags.section("World");
  flags.number("--cell-size", room.cell_size, 0.001F, 1e6F,
               "Views are rounded up to cells of this side; about a third of a view is best");
  flags.number("--max-view", room.max_view, 0, 1e6F, "The longest side of a client's view; 0 is no limit");
}

void add_limit_flags(Flags& flags, Config& config) {
  RoomSettings& room = config.room;
  flags.section("Limits");
  flags.number("--max-clients", room.max_clients, 1, million, "Players in all rooms, those waiting to resume too");
  flags.number("--max-rooms", config.max_rooms, 1, 100'000, "Rooms, main among them");
  flags.number("--max-room-players", room.max_room_players, 1, million, "Players in one room");
  flags.number("--max-entities", room.max_entities, 1, 16 * million, "Entities in one room");
  flags.seconds("--resume-seconds", room.resume_time, 0, 86400, "How long a dropped session waits");
  flags.number("--max-commands-per-second", room.max_commands_per_second, 1, 1e6,
               "From one client; more are slowed, not lost");
  flags.number("--max-message-bytes", room.max_message_bytes, 256, million, "One command");
  flags.number("--max-queued-bytes", room.max_queued_bytes, 16384, 1000 * million, "Events waiting for one client");
  flags.number("--max-bytes-per-second", room.max_bytes_per_second, 4096, 1e9, "To one client");
  flags.number("--max-pending-handshakes", config.gate.max_pending_handshakes, 1, million, "DTLS handshakes under way");
  flags.seconds("--handshake-seconds", config.gate.handshake_time, 0.1, 600,
                "To finish a handshake and join, or one HTTP request");
  flags.number("--max-http-connections", config.gate.max_http_connections, 1, million,
               "TCP connections that have not joined, on each port");
  flags.number("--max-http-header-bytes", config.gate.max_http_header_bytes, 512, 65536, "Of one request");
}

void add_storage_flags(Flags& flags, Config& config) {
  flags.section("Saving and recording");
  flags.text("--data-dir", config.saving.folder, "DIR",
             "Keep rooms, sessions and the certificate here, and carry on from it");
  flags.seconds("--save-seconds", config.saving.interval, 0, 86400,
                "Between two writes of what has changed in a room; a crash loses nothing either way");
  flags.toggle("--discard-unknown", config.saving.discard_unknown,
               "Open saves without the components and fields that the game no longer has");
  flags.text("--record", config.recording.file, "FILE", "Record every room, for the replay command");
  flags.number("--max-record-bytes", config.recording.max_bytes, 4096, std::uint64_t{1} << 50U,
               "Where the recording stops");
}

void add_operation_flags(Flags& flags, Config& config) {
  flags.section("Security");
  flags.text("--join-secret-file", config.join_secret_file, "FILE",
             "Joining needs an HS256 token made with this secret");
  flags.text("--cert", config.cert, "FILE", "PEM certificate chain for DTLS, HTTPS and WSS; one is made by default");
  flags.text("--key", config.key, "FILE", "Its PEM key");
  flags.text("--admin-token-file", config.admin_token_file, "FILE",
             "Opens the inspector to other machines that send this token");
  flags.section("Operation");
  flags.number("--threads", config.threads, 0, 1024, "That tick rooms; 0 is one for each core that it may use");
  flags.seconds("--grace-seconds", config.grace, 0, 86400, "After SIGTERM, how long players may play on");
  flags.seconds("--agones-idle-seconds", config.agones_idle, 0, 1e7,
                "Under Agones, how long an allocation's players are waited for");
  flags.text("--ready-file", config.ready_file, "FILE",
             "Gets the port and the page's address once the server is up, for scripts");
  flags.choice("--log-level", config.log_level, {"debug", "info", "warning", "error"}, "The least that is logged");
  flags.choice("--log-format", config.log_format, {"text", "json"}, "On standard error");
}

// A game may have had a flag of such a name before the engine did, so the next two sets give way to the game's.

/// Those that mean nothing for a recording.
Flags yielding_flags_for_play(Config& config) {
  Flags flags;
  flags.section("World");
  flags.number("--send-rate", config.room.send_rate, 0, protocol::max_tick_rate,
               "Ticks a second that clients are sent; 0 is all");
  flags.section("Limits");
  flags.seconds("--max-rewind-seconds", config.room.max_rewind, 0, 10,
                "How far into the past a player's aim is judged");
  flags.seconds("--reservation-seconds", config.room.reservation_time, 0.1, 3600,
                "How long seats are held for a party");
  flags.section("Saving and recording");
  flags.choice("--confirm-after", config.saving.confirm_after, {"write", "flush"},
               "What clients are told outlasts a crash after a write, and a loss of power after a flush");
  flags.section("Security");
  flags.choice("--second-login", config.second_login, {"allow", "take-over", "refuse", "game"},
               "When an account joins a room that it is in");
  flags.toggle("--allow-edits", config.allow_edits, "Let the inspector change fields and destroy entities");
  flags.section("Operation");
  flags.seconds("--match-grace-seconds", config.match_grace, 0, 86400,
                "After SIGTERM, how long running matches may go on");
  return flags;
}

Flags yielding_flags(Config& config) {
  Flags flags;
  flags.section("Network");
  flags.text("--trusted-proxies", config.trusted_proxies, "LIST",
             "Addresses and networks whose forwarding headers are believed", [](const std::string& text) {
               return TrustedProxies::parse(text) ? ""
                                                  : "must be IP addresses or networks, such as 127.0.0.1,10.0.0.0/8";
             });
  flags.section("Limits");
  flags.seconds("--http-idle-seconds", config.gate.http_idle_time, 0.1, 86400,
                "Between two requests on one connection");
  flags.number("--max-clients-per-address", config.max_clients_per_address, 0, million, "Players; 0 is no limit");
  flags.number("--max-rooms-per-address", config.max_rooms_per_address, 0, million,
               "Rooms that it has opened; 0 is no limit");
  flags.number("--max-connections-per-address", config.gate.max_connections_per_address, 0, million,
               "Those that have not joined; 0 is no limit");
  flags.section("Security");
  flags.text("--join-public-key-file", config.join_public_key_file, "FILE",
             "Joining needs an RS256 or ES256 token that one of these PEM keys verifies");
  flags.text("--token-audience", config.token_audience, "TEXT", "The aud that a token must have");
  flags.toggle("--admin-token-always", config.admin_token_always, "This machine must send the admin token too");
  flags.section("Operation");
  flags.number("--room-threads", config.room_threads, 1, 64, "That one room may encode, encrypt and send on");
  flags.text("--admin-address-file", config.admin_address_file, "FILE",
             "Gets the admin port's address, where the health command then finds it");
  return flags;
}

}  // namespace

void check_together(const Config& config) {
  if (config.room.send_rate > config.room.tick_rate) {
    throw os::UsageError(
        fmt::format("--send-rate {}: must be at most --tick-rate {}", config.room.send_rate, config.room.tick_rate));
  }
  if (config.cert.empty() != config.key.empty()) throw os::UsageError("--cert and --key must be given together");
  if (!config.join_public_key_file.empty() && config.token_audience.empty())
    throw os::UsageError(
        "--join-public-key-file needs --token-audience, since that key may sign for other services too");
  if (!config.token_audience.empty() && config.join_public_key_file.empty() && config.join_secret_file.empty())
    throw os::UsageError("--token-audience needs --join-secret-file or --join-public-key-file");
  if (config.saving.confirm_after == storage::ConfirmAfter::flush && config.saving.folder.empty())
    throw os::UsageError("--confirm-after flush needs --data-dir");
  if (config.admin_token_always && config.admin_token_file.empty())
    throw os::UsageError("--admin-token-always needs --admin-token-file");
}

std::optional<Config> read_config(const detail::Program& program, std::span<char*> arguments,
                                  const std::string& description, const Flags& command_flags) {
  Config config;
  std::string file;
  bool print = false;
  Flags flags;
  flags.text("--config", file, "FILE", "TOML, with these flags' names as keys");
  flags.toggle("--print-config", print, "Print the settings in effect as TOML, and exit");
  add_network_flags(flags, config);
  add_world_flags(flags, config.room);
  add_view_flags(flags, config.room);
  CommandLine command_line(flags, program.name, description);
  command_line.adopt(program.game_flags);
  add_limit_flags(flags, config);
  add_storage_flags(flags, config);
  add_operation_flags(flags, config);
  command_line.adopt_where_free(yielding_flags(config));
  command_line.adopt_where_free(yielding_flags_for_play(config));
  command_line.adopt_where_free(command_flags);
  command_line.hide_default("seed");
  command_line.footer = fmt::format(
      "Each flag can also be set as TICKFLOCK_TICK_RATE and so on. A flag beats a variable, which beats the file.\n\n"
      "Commands, each with its own --help:\n"
      "  {0} replay FILE    Run a recording again and compare it, or with --serve, watch it\n"
      "  {0} token          Make a join token\n"
      "  {0} health         Exit 0 if the server on this machine is ready, or with --live, alive",
      program.name);

  if (!command_line.parse(arguments)) return std::nullopt;
  config.admin_port_is_argument = command_line.given("admin-port");
  command_line.read_environment();
  if (!file.empty())
    command_line.read_toml(os::read_text_file("--config", file, max_config_bytes), protocol::printable(file),
                           {"config", "print-config"});
  const bool has_seed = command_line.given("seed");
  if (print) {
    check_together(config);
    std::cout << command_line.to_toml(
        [&](const detail::Flag& flag) { return flag.section != "Options" && (has_seed || flag.name != "seed"); });
    return std::nullopt;
  }
  if (config.second_login != Config::LoginChoice::game)
    config.room.second_login = static_cast<SecondLogin>(config.second_login);
  config.game_flags = CommandLine::values(program.game_flags);
  if (!has_seed) config.room.seed = protocol::secure_random() >> 16U;
  return config;
}

std::optional<Config> read_replay_config(const detail::Program& program, std::span<char*> arguments,
                                         const Flags& command_flags) {
  Config config;
  Flags flags;
  CommandLine command_line(flags, program.name + " replay",
                           "Plays a recording to clients, who watch, and to the inspector, which can pause and seek. "
                           "The game's flags are as recorded, unless they are given here.");
  command_line.operand_name = "FILE";
  command_line.adopt(command_flags);
  add_network_flags(flags, config);
  add_view_flags(flags, config.room);
  command_line.adopt(program.game_flags);
  add_limit_flags(flags, config);
  add_operation_flags(flags, config);
  command_line.adopt_where_free(yielding_flags(config));
  if (!command_line.parse(arguments)) return std::nullopt;

  config.replayed = std::make_shared<const RecordingIndex>(command_line.operand, program.game);
  const storage::RecordingHead& head = config.replayed->head();
  command_line.read_values(head.flags, command_line.operand);
  command_line.read_environment();
  config.room.tick_rate = head.settings.tick_rate;
  config.room.world_size = head.settings.world_size;
  return config;
}

}  // namespace tickflock::host
