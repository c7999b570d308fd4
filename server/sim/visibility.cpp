#include <tickflock/detail/visibility.hpp>

#include "protocol/wire/bits.hpp"

namespace tickflock::detail {
namespace {

/// Null for one that the game has shown to nobody.
const Viewers* chosen_for(const Schema& schema, const Exposure& entity, std::uint32_t component) {
  if (entity.sight == nullptr) return nullptr;
  for (const auto& [type, viewers] : entity.sight->components) {
    if (type == schema.layout().components[component]) return &viewers;
  }
  return nullptr;
}

bool is_for_owner(const Schema& schema, std::uint32_t component) {
  return component_of(schema, component).audience == Audience::owner;
}

/// For an entity whose components are all secrets.
Viewers viewers_of_secrets(const Schema& schema, const Exposure& entity) {
  Viewers all;
  protocol::for_each_bit(entity.present, [&](std::uint32_t component) {
    if (is_for_owner(schema, component)) {
      if (entity.owner != 0) all |= Viewers::player(entity.owner);
    } else if (const Viewers* chosen = chosen_for(schema, entity, component)) {
      all |= *chosen;
    }
  });
  return all;
}

}  // namespace

std::optional<Gate> gate_of(const Schema& schema, const Exposure& entity) {
  const bool lacks_its_owner = entity.restriction == Audience::owner && entity.owner == 0;
  if (entity.present == 0 || entity.restriction == Audience::server || lacks_its_owner) return std::nullopt;
  Gate gate;
  if (entity.restriction == Audience::owner) gate.only = entity.owner;
  if (entity.sight != nullptr) gate.shown = entity.sight->viewers;
  if ((entity.present & ~schema.layout().secrets) == 0) gate.served = viewers_of_secrets(schema, entity);
  if (gate.shown == Viewers::nobody() || gate.served == Viewers::nobody()) return std::nullopt;
  const bool serves_one = gate.served.groups().empty() && gate.served.players().size() == 1;
  if (serves_one && gate.only == 0) gate.only = gate.served.players()[0];
  return gate;
}

std::uint64_t components_for(const Schema& schema, const Exposure& entity, const Viewer& viewer) {
  std::uint64_t components = entity.present & ~schema.layout().secrets;
  protocol::for_each_bit(entity.present & schema.layout().secrets, [&](std::uint32_t component) {
    const Viewers* chosen = chosen_for(schema, entity, component);
    const bool is_sent =
        is_for_owner(schema, component) ? entity.owner == viewer.player : chosen != nullptr && viewer.is_among(*chosen);
    if (is_sent) components |= std::uint64_t{1} << component;
  });
  return components;
}

std::uint64_t visible_components(const Schema& schema, const Exposure& entity, const Viewer& viewer) {
  const std::optional<Gate> gate = gate_of(schema, entity);
  return gate && gate->admits(viewer) ? components_for(schema, entity, viewer) : 0;
}

}  // namespace tickflock::detail
