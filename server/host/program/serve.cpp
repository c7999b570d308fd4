// The server's life as a process: start, wait for a signal, drain, save, stop.
#include <spdlog/spdlog.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "server/cli/command_line.hpp"
#include "server/host/admin/agones.hpp"
#include "server/host/program/banner.hpp"
#include "server/host/program/commands.hpp"
#include "server/host/program/service.hpp"
#include "server/host/program/signals.hpp"
#include "server/os/pause.hpp"
#include "server/os/process.hpp"
#include "server/os/threads.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

constexpr auto upkeep_interval = 200ms;
/// Out of the time for stopping. A job that takes longer is saved with its room, if there is a data folder.
constexpr auto time_for_jobs = 2s;

std::optional<std::uint16_t> agones_port() {
  const char* text = std::getenv("AGONES_SDK_HTTP_PORT");  // NOLINT(concurrency-mt-unsafe): before any thread starts
  if (text == nullptr || *text == '\0') return std::nullopt;
  const auto port = os::parse_number<std::uint16_t>(text);
  if (!port || *port == 0) throw os::UsageError("AGONES_SDK_HTTP_PORT must be from 1 to 65535");
  return port;
}

/// What may wait for a terminal or a disk, and so is kept from the thread that has to stop the server.
void keep_up(const std::stop_token& stop, Service& service, const std::string& qr_code) {
  os::name_thread("upkeep");
  if (!qr_code.empty()) {
    wait_for_log();
    std::cerr << qr_code;
  }
  do {
    if (Signals::take_hangup()) service.credentials().reload();
    service.credentials().check_dates();
    spdlog::default_logger_raw()->flush();
  } while (os::pause(stop, upkeep_interval));
}

/// Each room in which a match is running for someone, with that match's number.
std::set<std::pair<std::string, std::uint64_t>> running_matches(const Rooms& rooms) {
  std::set<std::pair<std::string, std::uint64_t>> matches;
  for (const RoomStatus& room : rooms.statuses()) {
    if (room.running_match != 0 && room.sessions != 0) matches.emplace(room.name, room.running_match);
  }
  return matches;
}

void drain(Service& service, Signals& signals) {
  const auto playing = [&] {
    std::size_t clients = 0;
    for (const RoomStatus& room : service.rooms().statuses()) clients += room.clients;
    return clients;
  };
  service.drain();
  // A match that begins from now on is not waited for, or rematches would keep the server for ever.
  const auto matches = running_matches(service.rooms());
  const auto match_goes_on = [&] {
    return std::ranges::any_of(running_matches(service.rooms()),
                               [&](const auto& match) { return matches.contains(match); });
  };
  const Duration grace = service.config().grace;
  const Duration match_grace = service.config().match_grace;
  if (grace > 0s && playing() > 0)
    spdlog::info("taking no new players; waiting up to {} s for {} to leave", to_seconds(grace), playing());
  if (match_grace > 0s && !matches.empty())
    spdlog::info("taking no new players; waiting up to {} s for {} matches to end", to_seconds(match_grace),
                 matches.size());

  const Time start = Clock::now();
  const auto anyone_plays = [&] { return playing() > 0 || service.rooms().may_have_travellers(); };
  while ((Clock::now() < start + grace && anyone_plays()) || (Clock::now() < start + match_grace && match_goes_on())) {
    if (signals.wait_for_second_signal(50ms)) return;
  }
  signals.shorten_grace(start + grace - Clock::now());
  for (const Time end = Clock::now() + time_for_jobs; Clock::now() < end && service.counters().jobs_under_way > 0;) {
    if (signals.wait_for_second_signal(10ms)) return;
  }
}

}  // namespace

int serve_command(const detail::Program& program, std::span<char*> arguments) {
  const std::optional<Config> config = read_config(program, arguments, program.description);
  return config ? serve(program, *config) : 0;
}

int serve(const detail::Program& program, const Config& config) {
  check_together(config);
  const std::optional<std::uint16_t> sidecar_port = agones_port();
  os::raise_open_file_limit();
  Signals signals(std::max(config.grace, config.match_grace));
  const Logging logging(config.log_level, config.log_format);

  auto service = std::make_unique<Service>(program, config);
  std::jthread upkeep(keep_up, std::ref(*service), announce(program, *service));
  std::optional<admin::Agones> agones;
  if (sidecar_port) {
    agones.emplace(*sidecar_port, config.agones_idle, service->rooms(), service->health(), service->counters(),
                   [&] { signals.request_stop(); });
  }

  signals.wait_for_stop();
  spdlog::info("stopping");
  drain(*service, signals);
  service->save();
  if (agones) agones->shut_down();
  const std::optional<std::string> failure = service->stop();
  if (failure) spdlog::error("{}", *failure);
  spdlog::info("stopped");
  const int status = failure ? 1 : 0;
  signals.finishing(status);
  return status;
}

}  // namespace tickflock::host
