#pragma once

#include <array>
#include <memory>
#include <set>
#include <tickflock/client.hpp>
#include <tickflock/detail/rules.hpp>
#include <unordered_map>
#include <vector>

#include "client-sim/core/notice_queue.hpp"
#include "client-sim/core/scene/canvas.hpp"
#include "protocol/wire/inputs.hpp"

namespace tickflock::client {

/// The world in which a client runs the game's shared systems, seen as poses instead of the game's types.
///
/// Its entities have *local* ids. Outside it an entity goes by its *name*, which is the server's id for it, or one that
/// the client has made up. An `entity` field holds a local id inside, and a name in a pose.
class LocalWorld final : private detail::ChangeSink, private detail::Outbox {
 public:
  struct Row {
    Pose pose;
    ecs::EntityId name;
    PlayerId owner = 0;
    std::uint8_t jumps = 0;
    bool jumped = false;
    /// It is one of this player's predicted entities, and not scenery.
    bool is_predicted = false;
  };

  /// The rules' schema must equal the replica's.
  LocalWorld(const detail::Rules& rules, detail::ReplicaData& replica, const Client::Welcome& welcome);
  ~LocalWorld() override;

  /// Runs the input's tick, and returns the entities that it made.
  std::vector<ecs::EntityId> step(const protocol::Input& input);
  /// The effects that this player caused in that step.
  [[nodiscard]] std::vector<Notice>& effects() { return effects_; }
  /// The names of the entities in which a step has changed what no predicted state puts back, since the last call.
  [[nodiscard]] std::set<ecs::EntityId> take_touched() { return std::exchange(touched_, {}); }

  ecs::EntityId create(ecs::EntityId name);
  void rename(ecs::EntityId local, ecs::EntityId name);
  /// Does nothing if it is gone.
  void destroy(ecs::EntityId local);
  /// Makes these components as they are in the pose.
  void write(ecs::EntityId local, std::uint64_t components, std::uint64_t present, const detail::Word* words);
  /// Brings the rows up to date after the calls above.
  void report() { world_->report(); }
  /// So that reactive systems do not take a rollback for something that happened in the game.
  void forget_changes() { world_->forget_changes(); }

  [[nodiscard]] bool alive(ecs::EntityId local) const { return world_->alive(local); }
  /// None if no live entity has this name.
  [[nodiscard]] ecs::EntityId find(ecs::EntityId name) const;
  [[nodiscard]] Row& row(ecs::EntityId local);

 private:
  detail::Word acquire(const Field& field, std::string_view bytes) override;
  void set(ecs::EntityId id, const Type& type, const detail::Word* words) override;
  void unset(ecs::EntityId id, const Type& type) override;
  void set_owner(ecs::EntityId id, PlayerId owner) override { row(id).owner = owner; }
  void set_restriction(ecs::EntityId /*id*/, Audience /*audience*/) override {}
  void jump(ecs::EntityId id) override;
  void settle(const detail::Sight& sight) override;

  void send_event(const detail::Recipients& to, std::size_t type, Bytes table) override;
  void refuse(const Sender& /*sender*/, std::string_view /*reason*/) override {}
  void refuse_for_entity_limit(const Sender& /*sender*/) override {}

  [[nodiscard]] std::uint64_t to_name(std::uint64_t local) const;
  [[nodiscard]] std::uint64_t to_local(std::uint64_t name) const;
  void note_change(const Row& changed, const Type& type);
  void reset(Row& old);

  detail::ReplicaData& replica_;
  const Schema& schema_;
  PlayerId player_;
  /// By slot, each with the local id that it is now for.
  std::vector<std::pair<ecs::EntityId, Row>> rows_;
  std::unordered_map<ecs::EntityId, ecs::EntityId> by_name_;
  std::vector<ecs::EntityId> jumped_;
  std::set<ecs::EntityId> touched_;
  std::vector<Notice> effects_;
  std::vector<detail::Value> values_;
  bool is_stepping_ = false;
  detail::Stage stage_;
  std::unique_ptr<detail::SharedWorld> world_;
};

}  // namespace tickflock::client
