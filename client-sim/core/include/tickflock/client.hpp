#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/connection.hpp>
#include <tickflock/detail/record.hpp>
#include <tickflock/matchmaking.hpp>
#include <tickflock/replica.hpp>
#include <utility>
#include <vector>

namespace tickflock {
namespace detail {
struct ClientSession;
struct SessionAccess;
}  // namespace detail

struct ClientOptions {
  /// `&Types::schema()`, to use a game's generated types. A server that lacks any of them is refused.
  const Schema* schema = nullptr;
  std::string token;
  /// By default the whole world.
  std::optional<Rect> view;
  /// How long to try for a first connection, and for getting one back.
  Duration join_timeout = std::chrono::seconds(20);
  Duration resume_timeout = std::chrono::minutes(5);
  /// False for a bot that only acknowledges, and keeps no replica.
  bool decode = true;
  /// Spreads out reconnections. Random by default.
  std::optional<std::uint64_t> seed;
  /// From Client::export_session(): resumes that session instead of joining. Its room and player are kept.
  std::vector<std::uint8_t> session = {};
  /// In place of the endpoint's, also after reconnect().
  std::string room = {};
  /// Has the server choose or make a room.
  std::optional<Matchmaking> match = std::nullopt;
  /// Fields of the game's table of join options. Those left out have their defaults.
  TextMap join_options = {};
  /// Takes no seat, in a game that allows that.
  bool spectator = false;
};

/// A player's session with a server. It reconnects by itself, and loses or repeats no command or event.
///
/// It must outlive what is made from it: its Replica, an Interpolator or a Mirror.
/// Call update() every frame, or at least ten times a second. All calls and handlers are on the caller's thread.
class Client {
 public:
  enum class State : std::uint8_t { joining, playing, resuming, leaving, closed };

  /// More commands than this cannot be waiting to be applied.
  static constexpr std::size_t max_pending_commands = 65536;

  /// What the server said on join. Its room and player change if the game sends this client on to another room.
  struct Welcome {
    PlayerId player = 0;
    std::string room;
    std::uint64_t epoch = 0;
    unsigned tick_rate = 0;
    float world_size = 0;
    /// 0 is no limit.
    float max_view = 0;
  };

  struct Stats {
    std::uint64_t bytes_received = 0, packets_received = 0, bytes_sent = 0;
    /// Changed entities, each counted once in a tick.
    std::uint64_t updates = 0;
    std::uint64_t commands_sent = 0, last_applied = 0;
    std::uint64_t reconnects = 0;
    Duration round_trip{};
    /// Applied, and then undone because the server restarted from a save without them.
    std::uint64_t commands_lost = 0;
    /// The ticks in which the server expected an input from this client, and those that it ran without one.
    std::uint64_t inputs_due = 0, inputs_missed = 0;
  };

  /// The replica compared with a checksum that the server took of its ECS.
  struct Check {
    Tick tick;
    bool matched;
    std::size_t entities, server_entities;
    /// Since the connection began: the updates that arrived, and that the server had for this view.
    std::uint64_t updates, server_updates;
  };

  explicit Client(Endpoint endpoint, ClientOptions options = {});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  /// The server keeps the session for a while, unless leave() has finished.
  ~Client();

  /// Connects, sends what is queued, acknowledges and keeps time.
  void update(Time now);

  /// Queues one command, which becomes one Input entity with these components. Returns its number, from 1.
  /// Throws std::length_error at max_pending_commands, and std::logic_error once it is leaving or closed.
  template <class... Cs>
  std::uint64_t send(const Cs&... components) {
    static_assert(sizeof...(Cs) > 0 && ((detail::Reflect<Cs>::role == Role::command) && ...),
                  "only tables marked (command) can be sent");
    static_assert(sizeof...(Cs) <= detail::max_components_per_command, "a command has at most 16 components");
    return send_tables(
        {{&detail::type_of<Cs>(), detail::write_table(detail::type_of<Cs>(), detail::values_of(components))}...});
  }

  /// What the player is doing now. Call it in every frame: update() samples it once for each of the server's ticks.
  /// A press waits for the next sample, and is then over. Before the first welcome this does nothing.
  /// Throws std::invalid_argument for a float that is not finite, or an enum with no such value.
  template <class C>
  void set_input(const C& input) {
    static_assert(detail::Reflect<C>::role == Role::input, "only a table marked (input) can be set");
    set_input_values(detail::type_of<C>(), detail::values_of(input));
  }

  /// Throws std::invalid_argument unless it is finite and ordered.
  void set_view(const Rect& view);
  /// Asks for one on_check(), which comes when the replica holds a whole tick that the server has a checksum of.
  void check();
  /// Ends the session once the commands sent so far are applied. Keep calling update() until it is closed.
  void leave();
  /// After it has closed, begins a new session as a new player.
  void join_anew();
  /// Drops the connection and resumes over another, such as another transport.
  void reconnect(Endpoint endpoint);
  /// What another process needs to resume this session, with the commands that are waiting. Whoever has these bytes can
  /// play as this player. Before the first welcome it is ClientOptions::session. Export again in each new room.
  [[nodiscard]] std::vector<std::uint8_t> export_session() const;

  [[nodiscard]] State state() const;
  /// Why it is closed, or why it last lost its connection.
  [[nodiscard]] const Goodbye& goodbye() const;
  [[nodiscard]] const Welcome& welcome() const;
  /// The server's schema; null before the first welcome. Its types last until a welcome has another epoch or player.
  [[nodiscard]] const Schema* schema() const;
  /// The view last asked for; nothing for the whole world.
  [[nodiscard]] const std::optional<Rect>& view() const;
  [[nodiscard]] Replica replica() const;
  [[nodiscard]] Stats stats() const;
  [[nodiscard]] std::size_t pending_commands() const;
  /// What Matchmaking::Kind::list has found, once the client has closed with Reason::left. Those with a free seat are
  /// first.
  [[nodiscard]] const std::vector<ListedRoom>& rooms() const;

  template <class Event>
  ecs::Subscription on_event(std::function<void(const Event&)> handler) {
    static_assert(detail::Reflect<Event>::role == Role::event, "this table is not marked (event)");
    return on_table(detail::type_of<Event>(),
                    [handler = std::move(handler)](Bytes table) { handler(detail::read_record<Event>(table)); });
  }
  /// A command had no effect, for this reason.
  ecs::Subscription on_refusal(std::function<void(std::uint64_t command, std::string_view reason)> handler);
  /// The tick that applied or refused a command has arrived, this long after it was sent.
  ecs::Subscription on_applied(std::function<void(std::uint64_t command, Duration latency)> handler);
  ecs::Subscription on_check(std::function<void(const Check&)> handler);
  ecs::Subscription on_state(std::function<void(State)> handler);
  /// The server's operator says this to everyone who is connected.
  ecs::Subscription on_announcement(std::function<void(std::string_view text)> handler);

 private:
  friend struct detail::SessionAccess;
  using Table = std::pair<const Type*, std::vector<std::uint8_t>>;

  std::uint64_t send_tables(std::vector<Table> tables);
  void set_input_values(const Type& type, std::span<const detail::Value> values);
  ecs::Subscription on_table(const Type& type, std::function<void(Bytes)> handler);

  std::unique_ptr<detail::ClientSession> session_;
};

}  // namespace tickflock
