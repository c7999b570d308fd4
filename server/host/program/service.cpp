#include "server/host/program/service.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "protocol/cli/text_file.hpp"
#include "server/host/net/threads.hpp"
#include "server/host/program/addresses.hpp"
#include "server/host/program/tokens.hpp"

namespace tickflock::host {
namespace {

constexpr std::size_t max_pem_bytes = std::size_t{1} << 20U;
/// A port that is free for TCP may be taken for UDP.
constexpr int max_port_attempts = 20;

}  // namespace

Service::Service(detail::Program program, Config config) : program_(std::move(program)), config_(std::move(config)) {
  if (!config_.join_secret_file.empty()) {
    check_token_ = [secret = read_join_secret(config_.join_secret_file)](std::string_view token) {
      return check_token(token, secret, std::chrono::system_clock::now());
    };
  }
  std::string admin_token =
      config_.admin_token_file.empty() ? "" : cli::read_secret_file("--admin-token-file", config_.admin_token_file);
  if (!config_.saving.folder.empty())
    saver_ = std::make_unique<storage::Saver>(config_.saving, *program_.game.schema, counters_);
  load_identity();
  listen();
  if (!config_.recording.file.empty()) {
    recorder_ = std::make_unique<storage::Recorder>(config_.recording, *program_.game.schema, config_.room,
                                                    config_.game_flags, counters_);
  }

  if (config_.threads == 0)
    config_.threads = static_cast<unsigned>(std::min<std::size_t>(usable_cores(), config_.max_rooms));
  rooms_ = std::make_unique<Rooms>(
      Rooms::Options{config_.room.tick_rate, config_.max_rooms, config_.room.max_clients, config_.threads,
                     [this](const std::string& name) { return open_room(name); },
                     saver_ ? saver_->rooms_with_players() : std::vector<std::string>()},
      counters_);
  admin_routes_ = std::make_unique<admin::Routes>(*rooms_, counters_, config_.room.max_clients, std::move(admin_token));

  lobby_ = std::make_unique<Lobby>(Lobby::About{config_.name.empty() ? host_name() : config_.name,
                                                program_.game.schema->name(), check_token_ != nullptr, program_.page},
                                   *rooms_);

  UdpListener::Answer answer;
  if (!config_.no_discovery) answer = [this](Bytes question) { return lobby_->answer(question, Clock::now()); };
  const Admit admit_one = [this](std::unique_ptr<Transport> transport, Bytes packet) {
    admit(std::move(transport), packet);
  };
  listener_ =
      std::make_unique<UdpListener>(*udp_, routes_, identity_->dtls(), config_.gate, counters_, admit_one, answer);
  web_server_->start({"web", config_.gate,
                      [this](const HttpRequest& request, const Respond& respond) { respond(lobby_->serve(request)); },
                      admit_one, &identity_->tls(), !config_.cert.empty()});
  admin_server_->start(
      {"admin", config_.gate,
       [this](const HttpRequest& request, const Respond& respond) { admin_routes_->handle(request, respond); }, nullptr,
       &identity_->tls()});
}

void Service::close_rooms() { rooms_->stop({Reason::stopping, "the server is stopping", saver_ != nullptr}); }

void Service::stop() {
  close_rooms();
  if (saver_) saver_->finish();
}

Service::~Service() {
  close_rooms();
  listener_.reset();
  web_server_->stop();
  admin_server_->stop();
}

void Service::load_identity() {
  if (config_.cert.empty()) {
    const std::string pem = saver_ ? saver_->identity(Identity::generate_pem) : Identity::generate_pem();
    identity_ = std::make_unique<Identity>(pem, pem);
    return;
  }
  const std::string chain = cli::read_text_file("--cert", config_.cert, max_pem_bytes);
  const std::string key = cli::read_text_file("--key", config_.key, max_pem_bytes);
  try {
    identity_ = std::make_unique<Identity>(chain, key);
  } catch (const std::runtime_error& error) {
    throw cli::UsageError("--cert " + config_.cert + " and --key " + config_.key + ": " + error.what());
  }
}

void Service::listen() {
  for (int attempt = 1; !udp_; ++attempt) {
    try {
      web_server_ = std::make_unique<HttpServer>(config_.bind, config_.port, counters_);
      udp_ = std::make_unique<UdpSocket>(config_.bind, web_server_->port(), config_.udp_io);
    } catch (const std::runtime_error& error) {
      if (config_.port != 0 || attempt == max_port_attempts)
        throw std::runtime_error(std::string(error.what()) + "; see --port and --bind");
    }
  }
  try {
    admin_server_ = std::make_unique<HttpServer>(config_.admin_bind, config_.admin_port, counters_);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string(error.what()) + "; see --admin-port and --admin-bind");
  }
}

void Service::admit(std::unique_ptr<Transport> transport, Bytes first_packet) {
  auto join = read_join(first_packet, check_token_, counters_);
  if (const Goodbye* refusal = std::get_if<Goodbye>(&join)) {
    spdlog::info("turned away {}: {}", transport->describe(), refusal->text);
    say_goodbye(*transport, *refusal);
  } else {
    rooms_->admit(std::get<JoinRequest>(std::move(join)), std::move(transport));
  }
}

std::unique_ptr<Room> Service::open_room(const std::string& name) {
  const std::unique_ptr<RoomState> saved = saver_ ? saver_->load(name) : nullptr;
  std::unique_ptr<Room> room;
  try {
    room = std::make_unique<Room>(program_.game, config_.room,
                                  Room::Start{name, protocol::secure_random(), 0, saved.get()}, counters_);
  } catch (const std::exception& error) {
    if (!saved) throw;
    throw std::runtime_error(saver_->file_of(name) + ": the game cannot load it: " + error.what());
  }
  if (saved) {
    spdlog::info("room {}: restored at tick {}, with {} entities, {} sessions and its own seed {}", name,
                 room->current_tick(), room->simulation().world().entity_count(), room->sessions().size(),
                 saved->simulation.seed);
    if (saved->tick_rate != config_.room.tick_rate || saved->world_size != config_.room.world_size) {
      spdlog::warn("room {}: it was saved with --tick-rate {} --world-size {}, and now has {} and {}", name,
                   saved->tick_rate, saved->world_size, config_.room.tick_rate, config_.room.world_size);
    }
  }
  if (saver_) room->watch(saver_->watcher(name));
  if (recorder_) room->watch(recorder_->watcher(*room, saved.get()));
  return room;
}

}  // namespace tickflock::host
