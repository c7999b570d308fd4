// The server's life as a process: start, wait for a signal, drain, stop.
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "protocol/cli/command_line.hpp"
#include "server/admin/agones.hpp"
#include "server/host/program/banner.hpp"
#include "server/host/program/commands.hpp"
#include "server/host/program/service.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

/// A system that never returns must not keep the process from ending.
constexpr auto max_stopping_time = 8s;
constexpr std::size_t spare_descriptors = 64;

/// Takes SIGINT and SIGTERM by waiting for them, which also works as PID 1. Make it before any thread.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  [[nodiscard]] bool wait(std::chrono::milliseconds timeout) const {
    const timespec limit{timeout / 1s, std::chrono::nanoseconds(timeout % 1s).count()};
    return sigtimedwait(&signals_, nullptr, &limit) > 0;
  }

 private:
  sigset_t signals_{};
};

std::optional<std::uint16_t> agones_port() {
  const char* text = std::getenv("AGONES_SDK_HTTP_PORT");  // NOLINT(concurrency-mt-unsafe): before any thread starts
  if (text == nullptr || *text == '\0') return std::nullopt;
  const auto port = cli::parse_number<std::uint16_t>(text);
  if (!port || *port == 0) throw cli::UsageError("AGONES_SDK_HTTP_PORT must be from 1 to 65535");
  return port;
}

void drain(const Service& service, const StopSignals& signals) {
  const auto playing = [&] {
    std::size_t clients = 0;
    for (const RoomStatus& room : service.rooms().statuses()) clients += room.clients;
    return clients;
  };
  service.rooms().drain();
  const Duration grace = service.config().grace;
  if (grace > 0s && playing() > 0)
    spdlog::info("taking no new players; waiting up to {} s for {} to leave", to_seconds(grace), playing());
  // The time to tell clients and to save comes out of the grace time too.
  for (const Time end = Clock::now() + grace - 500ms; Clock::now() < end && playing() > 0;) {
    if (signals.wait(50ms)) return;
  }
}

}  // namespace

int serve_command(const detail::Program& program, std::span<char*> arguments) {
  const std::optional<Config> config = read_config(program, arguments, program.description);
  if (!config) return 0;
  const std::optional<std::uint16_t> sidecar_port = agones_port();
  const StopSignals signals;
  const std::size_t descriptors = raise_open_file_limit();
  const Logging logging(config->log_level, config->log_format);
  auto service = std::make_unique<Service>(program, *config);
  if (descriptors < config->room.max_clients + spare_descriptors) {
    spdlog::warn("the limit of {} open files is too low for {} WebSocket clients; raise it with ulimit -n", descriptors,
                 config->room.max_clients);
  }
  announce(program, *service);

  std::optional<admin::Agones> agones;
  if (sidecar_port) agones.emplace(*sidecar_port, config->agones_idle, service->rooms(), service->counters());

  while (!signals.wait(500ms) && !(agones && agones->wants_exit())) spdlog::default_logger_raw()->flush();
  spdlog::info("stopping");
  drain(*service, signals);
  agones.reset();
  auto stopped = std::async(std::launch::async, [&] { std::exchange(service, nullptr)->stop(); });
  if (stopped.wait_for(max_stopping_time) == std::future_status::timeout) {
    fmt::print(stderr, "{}: a room did not finish its tick or its save, so the server stops without it\n",
               program.name);
    _exit(1);
  }
  stopped.get();
  spdlog::info("stopped");
  return 0;
}

}  // namespace tickflock::host
