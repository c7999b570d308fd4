#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/detail/any_world.hpp>
#include <tickflock/detail/input_system.hpp>
#include <tickflock/ecs.hpp>

namespace tickflock {

/// One room's game: its contexts, its systems, and all that they may know of the outside.
///
/// A game that takes time, chance and input only from here can be saved, restored and replayed exactly.
template <class Types>
class World {
 public:
  using Game = typename Types::Game;
  using Input = typename Types::Input;

  explicit World(detail::Stage& stage) : stage_(stage) {
    input_systems.add<detail::InputSystem<Input>>(input, stage.inputs);
  }

  Game game;
  /// Holds this tick's commands, inputs, joins and leaves. Each entity has a Sender.
  Input input;
  /// The root of the Feature tree. Add the game's features to it.
  ecs::Feature systems{"Systems"};
  /// Its first child, which makes the Input entities. Systems that read them belong here.
  ecs::Feature& input_systems = systems.add<ecs::Feature>("Input");

  [[nodiscard]] const std::string& room() const { return stage_.room; }
  [[nodiscard]] Tick tick() const { return stage_.tick; }
  [[nodiscard]] unsigned tick_rate() const { return stage_.settings.tick_rate; }
  /// The seconds that each tick stands for.
  [[nodiscard]] float dt() const { return 1 / static_cast<float>(tick_rate()); }
  /// The side of the world, a square centred on the origin.
  [[nodiscard]] float size() const { return stage_.settings.world_size; }
  [[nodiscard]] Random& random() { return stage_.random; }

  /// Reliably and in order, also across a resume. Does nothing if the player has left.
  template <class Event>
  void send(PlayerId player, const Event& event) {
    stage_.outbox.send_event(player, detail::Reflect<Event>::index, table_of(event));
  }

  template <class Event>
  void broadcast(const Event& event) {
    stage_.outbox.send_event(std::nullopt, detail::Reflect<Event>::index, table_of(event));
  }

  /// broadcast() for a shared system, about something that this player did. Their own client shows it as soon as it
  /// predicts it, and then not again: neither when it rolls back, nor when the server's arrives.
  template <class Event>
  void effect(PlayerId cause, const Event& event) {
    stage_.outbox.send_effect(cause, detail::Reflect<Event>::index, table_of(event));
  }

  /// This tick's change to the entity is a jump. Clients do not interpolate it, and a History does not read across it.
  void teleport(typename Game::Entity entity) {
    if (!entity.alive()) return;
    stage_.changes.jump(entity.id());
    stage_.teleported.emit(entity.id());
  }

  /// Tells a command's sender why it had no effect.
  void refuse(typename Input::Entity command, std::string_view reason) {
    stage_.outbox.refuse(command.template get<Sender>(), reason);
  }

  /// Call before creating an entity for a command. If the room is at --max-entities, refuses it and returns true.
  bool refuse_if_full(typename Input::Entity command) {
    if (game.size() < stage_.settings.max_entities) return false;
    stage_.outbox.refuse_for_entity_limit(command.template get<Sender>());
    return true;
  }

  /// Runs when the room has been loaded from a save, before its first tick. By then initialize() has run, and the saved
  /// entities have replaced those that it made. Rebuild here what a system keeps outside components.
  void on_restored(std::function<void()> handler) { stage_.restored_handlers.push_back(std::move(handler)); }

 private:
  friend detail::StageAccess;

  template <class Event>
  static std::vector<std::uint8_t> table_of(const Event& event) {
    static_assert(detail::Reflect<Event>::role == Role::event, "only a table marked (event) can be sent");
    return detail::write_table(detail::type_of<Event>(), detail::values_of(event));
  }

  detail::Stage& stage_;
};

}  // namespace tickflock
