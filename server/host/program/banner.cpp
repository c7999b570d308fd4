#include "server/host/program/banner.hpp"

#include <qrencode.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <fstream>

#include "server/host/program/addresses.hpp"
#include "server/host/program/precision.hpp"
#include "server/host/transport/open_files.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::host {
namespace {

constexpr std::size_t max_listed_addresses = 6;
constexpr std::size_t wanted_receive_buffer_bytes = std::size_t{1} << 20U;

/// Two rows of modules to a line, in black on white whatever the terminal's colours are.
std::string qr_code(const std::string& text) {
  constexpr int border = 2;
  const std::unique_ptr<QRcode, void (*)(QRcode*)> code(QRcode_encodeString8bit(text.c_str(), 0, QR_ECLEVEL_L),
                                                        QRcode_free);
  if (!code) return {};
  const auto dark = [&](int x, int y) {
    return x >= 0 && y >= 0 && x < code->width && y < code->width && (code->data[(y * code->width) + x] & 1U) != 0;
  };
  static constexpr std::array blocks{" ", "\u2580", "\u2584", "\u2588"};
  std::string picture;
  for (int y = -border; y < code->width + border; y += 2) {
    picture += "  \033[30;107m";
    for (int x = -border; x < code->width + border; ++x)
      picture += blocks.at((dark(x, y) ? 1U : 0U) + (dark(x, y + 1) ? 2U : 0U));
    picture += "\033[0m\n";
  }
  return picture;
}

void warn_of_limits(const detail::Program& program, const Service& service) {
  const RoomSettings& settings = service.config().room;
  if (const std::string warning = precision_warning(*program.game.schema, settings); !warning.empty())
    spdlog::warn("{}", warning);
  if (const std::size_t most = OpenFileShares::now().players; most < settings.max_clients)
    spdlog::warn("the limit of open files allows only {} WebSocket clients; raise it with ulimit -n", most);
  if (service.udp().receive_buffer_bytes() < wanted_receive_buffer_bytes) {
    spdlog::info(
        "for more than about 1000 clients, raise the UDP buffers: sysctl net.core.rmem_max=4194304 "
        "net.core.wmem_max=4194304");
  }
}

void describe_recording(const detail::Program& program, const RecordingIndex& recording) {
  const std::size_t rooms = recording.rooms().size();
  spdlog::info("{} {}: playing a recording of {} {}, which the inspector can pause and seek in", program.name,
               TICKFLOCK_VERSION, rooms, rooms == 1 ? "room" : "rooms");
  if (recording.is_cut_off()) spdlog::info("the recording is cut off: it ends before its server stopped");
  if (const std::string& build = recording.head().build; build != storage::describe_build())
    spdlog::info("it was recorded by {}, and this is {}", build, storage::describe_build());
}

// The image sets this file, and must run even where it cannot be written.
void write_admin_address(const Service& service) {
  const Config& config = service.config();
  if (config.admin_address_file.empty()) return;
  std::ofstream file(config.admin_address_file);
  if (!(file << config.local_admin_address() << " " << service.admin_port() << "\n" << std::flush))
    spdlog::warn("--admin-address-file {}: it cannot be written", config.admin_address_file);
}

}  // namespace

std::string announce(const detail::Program& program, const Service& service) {
  const Config& config = service.config();
  write_admin_address(service);
  if (config.replayed) {
    describe_recording(program, *config.replayed);
  } else {
    spdlog::info("{} {}: {} ticks/s, world size {}, seed {}, {} threads for rooms", program.name, TICKFLOCK_VERSION,
                 config.room.tick_rate, config.room.world_size, config.room.seed, config.threads);
  }
  spdlog::info("listening on port {} (UDP and TCP), admin port {}", service.port(), service.admin_port());
  spdlog::info("certificate fingerprint {}", service.fingerprint());
  warn_of_limits(program, service);

  std::vector<HostAndPort> addresses = reachable_addresses(config.bind, service.port());
  if (const auto advertised = parse_host_and_port(config.advertise, service.port())) {
    addresses = {*advertised};
  } else if (config.bind.empty() && in_container()) {
    addresses = {{"localhost", service.port()}};
    spdlog::info(
        "in a container: other machines use the host's address and its published port, which --advertise HOST:PORT "
        "shows here");
  }
  addresses.resize(std::min(addresses.size(), max_listed_addresses), addresses.front());
  const auto page_at = [&](const HostAndPort& address) {
    return fmt::format("{}://{}/", config.cert.empty() ? "http" : "https", address.to_string());
  };

  spdlog::info("inspector at http://{}/",
               reachable_addresses(config.local_admin_address(), service.admin_port())[0].to_string());
  for (const HostAndPort& address : addresses) {
    spdlog::info("{} at {}udp://{}", config.replayed ? "watch" : "play",
                 program.page.empty() ? "" : page_at(address) + " or ", address.to_string());
  }
  if (!config.ready_file.empty() &&
      !(std::ofstream(config.ready_file) << fmt::format("{} {}\n", service.port(), page_at(addresses.front()))
                                         << std::flush)) {
    throw os::UsageError("--ready-file " + config.ready_file + ": it cannot be written");
  }
  const bool shows_code = !program.page.empty() && isatty(STDERR_FILENO) != 0 && config.log_format == LogFormat::text;
  return shows_code ? "\n" + qr_code(page_at(addresses.front())) : "";
}

}  // namespace tickflock::host
