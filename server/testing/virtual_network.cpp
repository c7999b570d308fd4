#include <spdlog/spdlog.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "client-sim/core/session.hpp"
#include "protocol/wire/simulated_link.hpp"
#include "server/host/lobby/tokens.hpp"
#include "server/host/room/join_assembler.hpp"
#include "server/host/storage/recovery.hpp"
#include "server/testing/internals.hpp"

namespace tickflock::testing {

/// One connection over a Path.
struct Wire {
  Wire(std::shared_ptr<Path> own_path, Random& random) : path(std::move(own_path)), up(random()), down(random()) {}

  void carry(protocol::SimulatedLink& link, const std::function<bool(Packet&)>& hook, Packet packet, Time now) const {
    if (packet.size() > protocol::max_packet_bytes)
      throw std::logic_error("a packet of " + std::to_string(packet.size()) + " bytes is too long");
    if (path->blackout || (hook && !hook(packet))) return;
    const protocol::SimulatedLink::Faults before = link.faults();
    link.push(packet, now, path->conditions);
    path->lost += link.faults().lost - before.lost;
    path->duplicated += link.faults().duplicated - before.duplicated;
    path->reordered += link.faults().reordered - before.reordered;
  }

  std::shared_ptr<Path> path;
  protocol::SimulatedLink up, down;
  /// Empty once the client has let go.
  Connection::Receive receive;
  host::JoinAssembler join;
  bool admitted = false, has_transport = false;
  std::vector<std::pair<Packet, Time>> for_server;
  std::size_t taken = 0;
  std::atomic<bool> doorbell = false;
  /// What the server sent in this tick, in memory that is reused, so that a test can count its allocations.
  std::vector<std::uint8_t> sent_bytes;
  std::vector<std::size_t> sent_sizes;
};

namespace {

constexpr int frames_per_tick = 4;
constexpr const char* token_secret = "it signs tokens for the fixture and nothing else";

std::chrono::system_clock::time_point as_date(Time time) {
  return std::chrono::system_clock::time_point(std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()));
}

std::string save_of(const host::Room& room) {
  host::RoomState state;
  room.capture(state);
  return storage::write_save(state, room.simulation().schema());
}

class ServerEnd final : public host::Transport {
 public:
  explicit ServerEnd(std::shared_ptr<Wire> wire) : wire_(std::move(wire)) { wire_->has_transport = true; }
  ~ServerEnd() override { wire_->has_transport = false; }

  std::optional<Packet> receive() override {
    wire_->doorbell = wire_->taken != wire_->for_server.size();
    if (!wire_->doorbell) return std::nullopt;
    const auto& [bytes, arrival] = wire_->for_server[wire_->taken++];
    return Packet{bytes, arrival};
  }
  void send(Bytes packet) override {
    wire_->sent_bytes.insert(wire_->sent_bytes.end(), packet.begin(), packet.end());
    wire_->sent_sizes.push_back(packet.size());
  }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] const std::atomic<bool>* doorbell() const override { return &wire_->doorbell; }
  [[nodiscard]] bool likes_equal_packets() const override { return true; }
  [[nodiscard]] std::string describe() const override { return "virtual"; }

 private:
  std::shared_ptr<Wire> wire_;
};

class ClientEnd final : public Connection {
 public:
  explicit ClientEnd(std::shared_ptr<Wire> wire) : wire_(std::move(wire)) {}
  ~ClientEnd() override { wire_->receive = nullptr; }

  const Status& update(Time /*now*/) override { return status_; }
  void send(Bytes packet, Time now) override {
    wire_->carry(wire_->up, wire_->path->to_server, {packet.begin(), packet.end()}, now);
  }

 private:
  std::shared_ptr<Wire> wire_;
  Status status_{.open = true, .trusted = true};
};

}  // namespace

host::Grant detail::NetworkInternals::check_own_token(std::string_view token) const {
  if (token.empty() && !options.needs_token) return {};
  const host::TokenChecker checker({{"HS256", token_secret}}, "");
  const bool is_own = checker.check(token, {}).error.empty();
  if (is_own || options.needs_token) return checker.check(token, as_date(now));
  spdlog::warn(
      "a client's token is passed over, as on a server that needs none; the fixture's token() makes one that counts");
  return {};
}

void detail::NetworkInternals::carry(const std::shared_ptr<Wire>& wire) {
  auto next = wire->sent_bytes.begin();
  for (const std::size_t size : wire->sent_sizes) {
    const auto first = std::exchange(next, next + static_cast<std::ptrdiff_t>(size));
    wire->carry(wire->down, wire->path->to_client, {first, next}, now);
  }
  wire->sent_bytes.clear();
  wire->sent_sizes.clear();

  const auto deliver = [&](Bytes packet, Time arrival) {
    if (wire->receive) wire->receive(packet, std::max(arrival, now - std::chrono::milliseconds(50)));
  };
  if (!wire->path->stalled) wire->down.deliver_until(now, deliver);
  if (wire->receive) {
    for (const Packet& packet : std::exchange(wire->path->injected, {})) deliver(packet, now);
  }

  if (std::exchange(wire->taken, 0) != 0) wire->for_server.clear();
  wire->up.deliver_until(now, [&](Bytes packet, Time arrival) {
    if (wire->has_transport) wire->for_server.emplace_back(Packet(packet.begin(), packet.end()), arrival);
    wire->doorbell = true;
    const std::optional<Bytes> first = wire->admitted ? std::nullopt : wire->join.add(packet);
    if (!first) return;
    wire->admitted = true;
    auto transport = std::make_unique<ServerEnd>(wire);
    const auto join = host::read_join(*first, check_token, counters);
    if (const auto* refusal = std::get_if<Goodbye>(&join)) {
      say_goodbye(*transport, *refusal);
    } else {
      admit(std::get<host::JoinRequest>(join), std::move(transport));
    }
  });
}

VirtualNetwork::VirtualNetwork(tickflock::detail::GameDefinition game, const Options& options)
    : internals_(std::make_unique<Internals>(std::move(game), options, *this)) {
  internals_->open_room();
}

VirtualNetwork::~VirtualNetwork() = default;

Endpoint VirtualNetwork::endpoint(std::shared_ptr<Path> path) {
  return {"the virtual server", "", [this, path = std::move(path)](Connection::Receive receive) {
            const auto& wire = internals_->wires.emplace_back(std::make_shared<Wire>(path, internals_->random));
            wire->receive = std::move(receive);
            return std::make_unique<ClientEnd>(wire);
          }};
}

Player& VirtualNetwork::connect(ClientOptions options, const LinkConditions& conditions) {
  if (options.schema == nullptr) options.schema = internals_->game.schema;
  if (!options.seed) options.seed = internals_->random();
  Player& player = internals_->players.emplace_back();
  player.path = std::make_shared<Path>(Path{conditions});
  player.client = std::make_unique<Client>(endpoint(player.path), std::move(options));
  return player;
}

Player& VirtualNetwork::join(ClientOptions options, const LinkConditions& conditions) {
  Player& player = connect(std::move(options), conditions);
  static_cast<void>(run_until([&] { return player.client->state() != Client::State::joining; }));
  return player;
}

void VirtualNetwork::tick(std::uint64_t count) {
  Internals& own = *internals_;
  const Duration frame = Duration(std::chrono::seconds(1)) / (own.options.settings.tick_rate * frames_per_tick);
  const auto carry_all = [&] {
    for (const auto& wire : own.wires) own.carry(wire);
  };
  for (std::uint64_t done = 0; done < count; ++done) {
    for (int part = 0; part < frames_per_tick; ++part) {
      own.now += frame;
      if (on_frame) on_frame(own.now);
      for (const Player& player : own.players) {
        if (player.client && !player.frozen) player.client->update(own.now);
      }
      carry_all();
    }
    own.tick_rooms();
    carry_all();
    // Both ends have let go. One whose join is still on its way is kept, as a real network would deliver it.
    own.wires.remove_if([](const auto& wire) { return wire.use_count() == 1 && (wire->admitted || wire->up.idle()); });
  }
}

void VirtualNetwork::run(Duration duration) {
  tick(static_cast<std::uint64_t>(std::llround(to_seconds(duration) * internals_->options.settings.tick_rate)));
}

bool VirtualNetwork::run_until(const std::function<bool()>& condition, Duration limit) {
  for (const Time end = now() + limit; !condition(); tick()) {
    if (now() >= end) return false;
  }
  return true;
}

std::string VirtualNetwork::token(const TokenClaims& claims) const {
  return host::make_token(token_secret, claims.account, claims.room, "", as_date(now() + claims.life), claims.options,
                          claims.claims);
}

std::vector<std::string> VirtualNetwork::rooms() const {
  std::vector<std::string> names;
  internals_->for_each_room([&](const host::Room& room) { names.push_back(room.name()); });
  std::ranges::sort(names);
  return names;
}

std::string VirtualNetwork::save() const { return save_of(*internals_->room); }

std::map<std::string, std::string> VirtualNetwork::save_all() const {
  std::map<std::string, std::string> saves;
  for (const auto& [name, state] : internals_->saves())
    saves[name] = storage::write_save(state, *internals_->game.schema);
  internals_->for_each_room([&](const host::Room& room) { saves[room.name()] = save_of(room); });
  return saves;
}

void VirtualNetwork::restart(const std::optional<std::string>& save) {
  std::map<std::string, std::string> saves;
  if (save) saves.emplace(host::main_room, *save);
  restart_all(saves);
}

void VirtualNetwork::restart_all(const std::map<std::string, std::string>& saves) {
  VirtualServer::Saves states;
  for (const auto& [name, save] : saves) {
    std::istringstream in(save);
    auto [state, loss] = storage::recover(storage::read_save(in, *internals_->game.schema), internals_->game, name,
                                          internals_->options.settings);
    if (loss) spdlog::error("room {}: {}", name, *loss);
    states[name] = std::move(state);
  }
  const auto main = states.extract(std::string(host::main_room));
  internals_->open_room(main ? &main.mapped() : nullptr, std::move(states));
}

std::optional<tickflock::detail::Word> detail::word_on_line(const Client& client, Replica::Entity entity,
                                                            std::size_t type, std::size_t field, Tick tick) {
  const tickflock::detail::ReplicaData& data = tickflock::detail::SessionAccess::of(client).data;
  const Type& own = data.schema->types().at(type);
  if (!data.lines.covers(own) || own.fields.at(field).tolerance == 0) return std::nullopt;
  if (!data.lines.is_moving(entity.index())) return data.words_of(entity.index())[own.layout.first_word + field];
  return data.lines.word_at(entity.index(), own, own.fields[field], tick);
}

Time VirtualNetwork::now() const { return internals_->now; }
std::uint64_t VirtualNetwork::bytes_sent() const { return internals_->bytes_sent(); }

}  // namespace tickflock::testing
