#include "server/host/program/service.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "protocol/base/secure_random.hpp"
#include "server/host/program/addresses.hpp"
#include "server/host/room/failure.hpp"
#include "server/host/scheduler/thread_crew.hpp"
#include "server/os/threads.hpp"

namespace tickflock::host {
namespace {

/// How long the other rooms' teardown waits for a room that is still in its tick. It is half of the time for stopping.
constexpr auto busy_room_patience = std::chrono::seconds(4);
/// A port that is free for TCP may be taken for UDP.
constexpr int max_port_attempts = 20;

}  // namespace

Service::Service(detail::Program program, Config config)
    : program_(std::move(program)),
      config_(std::move(config)),
      counters_(config_.max_clients_per_address),
      credentials_(config_),
      jobs_(program_.jobs) {
  open_storage();
  listen();
  if (!config_.recording.file.empty()) {
    recorder_ = std::make_unique<storage::Recorder>(config_.recording, *program_.game.schema, config_.room,
                                                    config_.game_flags, *disk_, counters_);
  }
  open_rooms();
  start_serving();
}

void Service::open_storage() {
  if (!config_.saving.folder.empty() || !config_.recording.file.empty()) disk_.emplace(counters_);
  config_.saving.after_sending = &UdpSocket::flush;
  if (!config_.saving.folder.empty())
    saver_ = std::make_unique<storage::Saver>(config_.saving, program_.game, *disk_, counters_);
  if (config_.cert.empty())
    credentials_.use_identity(saver_ ? saver_->identity(Identity::generate_pem) : Identity::generate_pem());
}

void Service::open_rooms() {
  if (config_.threads == 0)
    config_.threads = static_cast<unsigned>(std::min<std::size_t>(os::usable_cores(), config_.max_rooms));
  if (const unsigned for_one = config_.room_threads - 1; for_one != 0) {
    // Enough for every room that can tick at once, as far as there are cores for them.
    const unsigned helpers = std::max(for_one, std::min(for_one * config_.threads, os::usable_cores() - 1));
    crew_ = std::make_unique<ThreadCrew>(config_.room_threads, helpers);
  }
  LiveRoom::Play play;
  if (config_.replayed) play = [this](const std::string& name, const RoomPlan& plan) { return play_room(name, plan); };
  rooms_ = std::make_unique<Rooms>(
      Rooms::Options{.schema = *program_.game.schema,
                     .settings = config_.room,
                     .limits = {config_.max_rooms, config_.max_rooms_per_address},
                     .threads = config_.threads,
                     .open = [this](const std::string& name, const RoomPlan& plan) { return open_room(name, plan); },
                     .has_saved_session =
                         [this](const JoinRequest& join) { return saver_ && saver_->has_session(join.room, join.key); },
                     .has_save = [this](const std::string& room) { return saver_ && saver_->has_room(room); },
                     .play = play},
      counters_);
  if (!saver_) return;
  saver_->let_sessions_resume_until(Clock::now() + config_.room.resume_time);
  for (const std::string& room : saver_->unfinished_rooms()) rooms_->reopen(room);
}

void Service::start_serving() {
  health_ = std::make_unique<admin::Health>(*rooms_, counters_, config_.room.max_clients);
  admin_routes_ =
      std::make_unique<admin::Routes>(*rooms_, *health_, counters_,
                                      admin::Routes::Access{[this] { return credentials_.admin_token(); },
                                                            config_.admin_token_always, config_.allow_edits},
                                      config_.replayed.get());
  front_desk_ = std::make_unique<FrontDesk>(
      FrontDesk::About{config_.name.empty() ? host_name() : config_.name, program_.game.schema->name(),
                       credentials_.tokens() != nullptr, program_.page, program_.page_policy,
                       [this](std::string_view token) { return check_token(token); }, config_.replayed.get()},
      *rooms_);

  UdpListener::Answer answer;
  if (!config_.no_discovery) answer = [this](Bytes question) { return front_desk_->answer(question, Clock::now()); };
  const Admit admit_one = [this](std::unique_ptr<Transport> transport, Bytes packet) {
    admit(std::move(transport), packet);
  };
  const CurrentIdentity identity = [this] { return credentials_.identity(); };
  const TrustedProxies proxies = TrustedProxies::parse(config_.trusted_proxies).value();
  listener_ =
      std::make_unique<UdpListener>(*udp_, udp_directory_, identity, config_.gate, counters_, admit_one, answer);
  web_server_->start(
      {.thread_name = "web",
       .limits = config_.gate,
       .handler = [this](const HttpRequest& request, const Respond& respond) { respond(front_desk_->serve(request)); },
       .admit = admit_one,
       .identity = identity,
       .tls_only = !config_.cert.empty(),
       .proxies = proxies,
       .joins_are_costly = !config_.join_public_key_file.empty()});
  admin_server_->start({.thread_name = "admin",
                        .limits = config_.gate,
                        .handler = [this](const HttpRequest& request,
                                          const Respond& respond) { admin_routes_->handle(request, respond); },
                        .identity = identity,
                        .proxies = proxies});
}

Service::~Service() { stop(); }

void Service::drain() {
  rooms_->drain();
  if (saver_) saver_->save_soon();
}

std::optional<std::string> Service::flush_saves() {
  return saver_ ? failure_of([&] { saver_->flush(); }) : std::nullopt;
}

void Service::save() {
  if (std::exchange(saved_, true)) return;
  rooms_->close({Reason::stopping, "the server is stopping", saver_ != nullptr}, busy_room_patience);
  static_cast<void>(flush_saves());  // stop() reports a failure, when the late rooms have had their turn too
}

std::optional<std::string> Service::stop() {
  if (std::exchange(stopped_, true)) return std::nullopt;
  save();
  rooms_->tear_down();
  std::optional<std::string> failure = flush_saves();
  recorder_.reset();
  listener_.reset();
  web_server_->stop();
  admin_server_->stop();
  return failure;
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

Grant Service::check_token(std::string_view token) const {
  return credentials_.tokens()->check(token, std::chrono::system_clock::now());
}

void Service::admit(std::unique_ptr<Transport> transport, Bytes first_packet) {
  CheckToken check;
  if (credentials_.tokens()) check = [this](std::string_view token) { return check_token(token); };
  auto join = read_join(first_packet, check, counters_);
  if (JoinRequest* request = std::get_if<JoinRequest>(&join); request != nullptr && config_.replayed) {
    if (std::optional<Goodbye> refusal = config_.replayed->direct(*request)) join = std::move(*refusal);
  }
  if (const Goodbye* refusal = std::get_if<Goodbye>(&join)) {
    spdlog::info("turned away {}: {}", transport->describe(), refusal->text);
    say_goodbye(*transport, *refusal);
  } else {
    std::get<JoinRequest>(join).address = transport->limit_key();
    rooms_->admit(std::get<JoinRequest>(std::move(join)), std::move(transport));
  }
}

std::unique_ptr<Room> Service::open_room(const std::string& name, const RoomPlan& plan) {
  const std::unique_ptr<RoomState> saved = saver_ ? saver_->load(name, config_.room) : nullptr;
  std::unique_ptr<Room> room;
  try {
    room = std::make_unique<Room>(
        program_.game, config_.room,
        Room::Start{name, protocol::secure_random(), 0, saved.get(), plan, &jobs_, crew_.get()}, counters_);
  } catch (const std::exception& error) {
    if (!saved) throw;
    throw std::runtime_error(saver_->file_of(name) + ": the game cannot load it: " + error.what());
  }
  if (saved) {
    spdlog::info("room {}: restored at tick {}, with {} entities, {} sessions and its own seed {}", name,
                 room->shown_until(), room->simulation().world().entity_count(), room->sessions().size(),
                 saved->simulation.seed);
    if (saved->tick_rate != config_.room.tick_rate || saved->world_size != config_.room.world_size) {
      spdlog::warn("room {}: it was saved with --tick-rate {} --world-size {}, and now has {} and {}", name,
                   saved->tick_rate, saved->world_size, config_.room.tick_rate, config_.room.world_size);
    }
  }
  if (saver_) saver_->follow(*room, saved != nullptr);
  if (recorder_) room->observe(recorder_->observer(*room, saved.get()));
  return room;
}

std::unique_ptr<Deck> Service::play_room(const std::string& name, const RoomPlan& plan) {
  const auto recorded = config_.replayed->rooms().find(name);
  if (recorded == config_.replayed->rooms().end()) throw std::runtime_error("the recording has no such room");
  const auto make_room = [this, name, plan](unsigned tick_rate, std::shared_ptr<Script> script) {
    RoomSettings settings = config_.room;
    settings.tick_rate = tick_rate;
    const Room::Start start{name, protocol::secure_random(), 0, nullptr, plan, nullptr, crew_.get(), std::move(script)};
    return std::make_unique<Room>(program_.game, settings, start, counters_);
  };
  return std::make_unique<Deck>(*config_.replayed, recorded->second, bookmark_budget_, make_room);
}

}  // namespace tickflock::host
