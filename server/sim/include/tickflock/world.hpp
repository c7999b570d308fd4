#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tickflock/detail/any_world.hpp>
#include <tickflock/detail/input_system.hpp>
#include <tickflock/ecs.hpp>
#include <tickflock/room_control.hpp>
#include <tickflock/viewers.hpp>

namespace tickflock {

/// One room's game: its contexts, its systems, and all that they may know of the outside.
///
/// A game that takes time, chance and input only from here can be saved, restored and replayed exactly.
template <class Types>
class World : public RoomControl {
 public:
  using Game = typename Types::Game;
  using Input = typename Types::Input;

  explicit World(detail::Stage& stage) : RoomControl(stage) {
    input_systems.add<detail::InputSystem<Input>>(input, stage.inputs);
  }

  Game game;
  /// Holds this tick's commands, inputs, joins, leaves and ends of jobs. Each entity has a Sender.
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
    send(Viewers::player(player), event);
  }

  template <class Event>
  void send(const Viewers& viewers, const Event& event) {
    deliver({stage_.sight, viewers}, event);
  }

  template <class Event>
  void broadcast(const Event& event) {
    send(Viewers::everyone(), event);
  }

  /// To those of the viewers who have this point of the ground in their view.
  template <class Event>
  void send_near(float x, float y, const Event& event, const Viewers& viewers = Viewers::everyone()) {
    deliver({stage_.sight, viewers, {{x, y}}}, event);
  }

  /// send() for a shared system, about something that this player did. Their own client shows it as soon as it
  /// predicts it, and then not again: neither when it rolls back, nor when the server's arrives.
  template <class Event>
  void effect(PlayerId cause, const Event& event, const Viewers& viewers = Viewers::everyone()) {
    deliver({stage_.sight, viewers, std::nullopt, cause}, event);
  }

  // Who sees what. docs/sight.md is the guide. It takes effect in this tick, and is saved with the world.
  // What is said of a player is forgotten in the tick of their PlayerLeft, so say nothing of them after that.

  /// From now on only these may see the entity. At first everyone may.
  void show(typename Game::Entity entity, const Viewers& viewers) {
    if (!entity.alive() || !stage_.sight.show(entity.id(), viewers)) return;
    stage_.changes.reconsider(entity.id());
    if (stage_.lines) stage_.lines->renew(entity.id().slot());
  }

  /// Of those who see the entity, only these are sent its C. At first nobody is.
  template <class C>
  void show(typename Game::Entity entity, const Viewers& viewers) {
    static_assert(detail::Reflect<C>::audience == Audience::chosen, "mark this component (replicate: \"chosen\")");
    if (!entity.alive() || !stage_.sight.show(entity.id(), detail::Reflect<C>::index, viewers)) return;
    const Type& type = detail::type_of<C>();
    stage_.changes.reconsider(entity.id(), type);
    if (stage_.lines && type.layout.line_count != 0) stage_.lines->of(type).renew(entity.id().slot());
  }

  /// Those whom the entity was last shown to.
  [[nodiscard]] Viewers viewers_of(typename Game::Entity entity) const {
    const detail::EntitySight* own = entity.alive() ? stage_.sight.find(entity.id()) : nullptr;
    if (own != nullptr) return own->viewers;
    return entity.alive() ? Viewers::everyone() : Viewers::nobody();
  }

  /// A player may be in up to 1,024 groups, until they leave the room.
  void join_group(PlayerId player, GroupId group) {
    if (stage_.sight.set_membership(player, group, true)) stage_.changes.reconsider(player);
  }

  void leave_group(PlayerId player, GroupId group) {
    if (stage_.sight.set_membership(player, group, false)) stage_.changes.reconsider(player);
  }

  /// The client's own requests stop counting. Throws std::invalid_argument unless the view is finite and ordered.
  void set_view(PlayerId player, const Rect& view) {
    stage_.sight.set_view(player, view);
    stage_.changes.reconsider(player);
  }

  /// Likewise, and the view stays centred on the entity. While that has no position or is gone, the view stays put.
  void attach_view(PlayerId player, typename Game::Entity entity, float width, float height) {
    stage_.sight.attach_view(player, entity.id(), width, height);
    stage_.changes.reconsider(player);
  }

  /// Lets the client choose its view again.
  void release_view(PlayerId player) {
    stage_.sight.set_view(player, std::nullopt);
    stage_.changes.reconsider(player);
  }

  /// This tick's change to the entity is a jump. Clients do not interpolate it, and a History does not read across it.
  void teleport(typename Game::Entity entity) {
    if (!entity.alive()) return;
    stage_.changes.jump(entity.id());
    if (stage_.lines) stage_.lines->jump(entity.id().slot());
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
  template <class Event>
  void deliver(const detail::Recipients& to, const Event& event) {
    static_assert(detail::Reflect<Event>::role == Role::event, "only a table marked (event) can be sent");
    const Type& type = detail::type_of<Event>();
    auto values = detail::values_of(event);
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (detail::cut_to_limits(type.fields[at], values[at])) stage_.note_cut(type, type.fields[at]);
    }
    stage_.outbox.send_event(to, detail::Reflect<Event>::index, detail::write_table(type, values));
  }
};

}  // namespace tickflock
