#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tickflock/server.hpp>

#include "protocol/wire/constants.hpp"
#include "server/host/program/logging.hpp"
#include "server/host/replay/recording_index.hpp"
#include "server/host/storage/recorder.hpp"
#include "server/host/storage/saver.hpp"
#include "server/host/transport/limits.hpp"
#include "server/host/transport/udp_socket.hpp"

namespace tickflock::host {

struct Config {
  std::string bind;
  std::uint16_t port = protocol::default_port;
  std::string advertise;
  std::string admin_bind = "127.0.0.1";
  std::uint16_t admin_port = protocol::default_port + 1;
  std::string name;
  bool no_discovery = false;
  UdpSocket::Mode udp_io = UdpSocket::Mode::segments;

  RoomSettings room;
  std::size_t max_rooms = 256;
  /// 0 is one for each usable core.
  unsigned threads = 0;
  unsigned room_threads = 1;
  GateLimits gate;
  Duration grace{}, match_grace{};
  /// As the flag has it. `room.second_login` is what counts.
  enum class LoginChoice : std::uint8_t { allow, take_over, refuse, game } second_login = LoginChoice::game;
  Duration agones_idle = std::chrono::minutes(5);

  std::size_t max_clients_per_address = 0, max_rooms_per_address = 0;

  std::string join_secret_file, join_public_key_file, token_audience;
  std::string cert, key, trusted_proxies;
  std::string admin_token_file;
  bool admin_token_always = false;
  bool allow_edits = false;

  storage::Saver::Options saving;
  storage::Recorder::Options recording;
  /// Null unless the server plays this, and has no rooms of its own.
  std::shared_ptr<const RecordingIndex> replayed;
  /// The values of the game's own flags.
  storage::FlagValues game_flags;

  std::string ready_file, admin_address_file;
  /// It did not come from a variable or a file, which `health` may share with a server whose arguments beat them.
  bool admin_port_is_argument = false;
  LogLevel log_level = LogLevel::info;
  LogFormat log_format = LogFormat::text;

  /// Where this machine reaches the admin port.
  [[nodiscard]] std::string local_admin_address() const {
    const bool anywhere = admin_bind.empty() || admin_bind == "0.0.0.0" || admin_bind == "::";
    return anywhere ? "127.0.0.1" : admin_bind;
  }
};

/// From the arguments, the environment and --config. Nothing if it has printed what was asked for.
/// `command_flags` are those of a command such as `health`.
std::optional<Config> read_config(const detail::Program& program, std::span<char*> arguments,
                                  const std::string& description, const Flags& command_flags = {});

/// For `replay FILE --serve`, whose world is the recorded one. It reads that file, and throws as a RecordingIndex does.
std::optional<Config> read_replay_config(const detail::Program& program, std::span<char*> arguments,
                                         const Flags& command_flags);

/// Throws UsageError if a setting lacks another that it needs.
void check_together(const Config& config);

}  // namespace tickflock::host
