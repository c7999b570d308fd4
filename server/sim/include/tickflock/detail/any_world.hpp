#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tickflock/detail/change_sink.hpp>
#include <tickflock/detail/checksums.hpp>
#include <tickflock/detail/input_queue.hpp>
#include <tickflock/detail/match_state.hpp>
#include <tickflock/detail/sieve.hpp>
#include <tickflock/detail/table.hpp>
#include <tickflock/detail/world_image.hpp>
#include <tickflock/ecs/context.hpp>
#include <tickflock/ecs/feature.hpp>
#include <tickflock/random.hpp>
#include <tickflock/room_settings.hpp>
#include <vector>

namespace tickflock {
struct NextRoom;
}

// The seam between a game's types and the engine, which is compiled without them.
namespace tickflock::detail {

/// Whom an event goes to.
struct Recipients {
  const Sight& sight;
  const Viewers& viewers;
  /// Only those of them who have this point in view.
  std::optional<std::array<float, 2>> point;
  /// For an effect, the player who may have predicted it.
  PlayerId cause = 0;
};

/// Takes what a game says to its players.
class Outbox {
 public:
  virtual ~Outbox() = default;

  virtual void send_event(const Recipients& to, std::size_t type, Bytes table) = 0;
  virtual void refuse(const Sender& sender, std::string_view reason) = 0;
  virtual void refuse_for_entity_limit(const Sender& sender) = 0;

  // These change nothing in the world, so only a room that has players needs to act on them.
  virtual void kick(PlayerId /*player*/, std::string_view /*reason*/) {}
  virtual void close_room(std::string_view /*reason*/) {}
  virtual void send_on(std::span<const PlayerId> /*players*/, const NextRoom& /*next*/) {}
};

/// A copy of what one History holds, and about how large that is.
struct Past {
  std::size_t component;
  std::shared_ptr<const void> tracks;
  std::size_t bytes;
};

/// What the engine gives a world.
struct Stage {
  std::string room;
  RoomSettings settings;
  Tick tick;
  Random random;
  InputQueue inputs;
  ChangeSink& changes;
  Outbox& outbox;
  std::vector<std::function<void()>> restored_handlers;
  /// The world is ready for its first tick; it has run one.
  ecs::detail::Signal<> began, stepped;
  ecs::detail::Signal<ecs::EntityId> teleported;
  Sight sight;
  /// Each field that has had to be cut to its limits for clients, once.
  std::vector<std::pair<const Type*, const Field*>> cut_fields;
  /// The table of room options. Empty if the game has none, and in a client.
  std::vector<std::uint8_t> options;
  MatchState match;
  SessionPolicy policy;
  /// Is given a join with its table of options, and returns why it is refused.
  std::function<std::string(const PlayerJoined&, Bytes)> check_join;
  /// Null in a client, and in a game that has no field with a tolerance.
  std::unique_ptr<Lines> lines;
  /// Empty unless the room has several threads.
  ShareOut share_out;
  /// A History was read. A save has no past, so that tick could not be run again from one. The host clears this.
  bool has_read_past = false;
  /// Each History in turn adds its own to the end; or takes its own off the front.
  ecs::detail::Signal<std::vector<Past>&> copying_pasts, loading_pasts;

  void note_cut(const Type& type, const Field& field);
};

/// For the engine's classes that a game makes from its World.
struct StageAccess {
  template <class World>
  static Stage& of(World& world) {
    return world.stage_;
  }
};

struct ContextInfo {
  std::string_view name;
  std::size_t entities;
  std::vector<ecs::SetInfo> groups, collectors;
};

std::vector<ContextInfo> describe_contexts(const ecs::detail::Core& game, const ecs::detail::Core& input);

/// What the inspector calls the system that replicates a component.
std::string replicator_name(const Type& type);

class AnyWorld {
 public:
  using ComponentVisitor = std::function<void(const Type&, std::span<const Value>)>;

  virtual ~AnyWorld() = default;

  /// The game's systems, and those that run after their cleanup.
  virtual ecs::Feature& systems() = 0;
  virtual ecs::Feature& replication() = 0;

  [[nodiscard]] virtual std::size_t entity_count() const = 0;
  /// For clients that follow lines, or for those that are sent every point.
  virtual void checksums(std::span<ChecksumRequest> requests, bool on_lines) = 0;

  // For saves and recordings.
  [[nodiscard]] virtual Imager imager() = 0;
  virtual void load(const WorldImage& image) = 0;

  // For the inspector.
  [[nodiscard]] virtual std::vector<ContextInfo> contexts() const = 0;
  /// Calls `visit` for each entity of the Game context, in slot order, until it returns false.
  virtual void each_entity(const std::function<bool(ecs::EntityId)>& visit) = 0;
  /// Calls `visit` for each component of an entity. False if there is no such entity.
  virtual bool read(ecs::EntityId id, const ComponentVisitor& visit) = 0;
  /// Replaces a component with a verified table, if the entity has it. Throws ecs::Error if an index refuses that.
  virtual void replace(ecs::EntityId id, std::size_t type, Bytes table, bool is_only_a_check) = 0;
};

struct GameDefinition {
  const Schema* schema;
  std::function<std::unique_ptr<AnyWorld>(Stage&)> make_world;
};

}  // namespace tickflock::detail
