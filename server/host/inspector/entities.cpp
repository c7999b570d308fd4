// Finding and reading entities. edits.cpp changes them.
#include "server/host/inspector/entities.hpp"

#include "server/host/inspector/player_view.hpp"
#include "server/host/inspector/query.hpp"
#include "server/host/lobby/json_table.hpp"

namespace tickflock::admin {
namespace {

/// A search looks at this many entities in one request, so that it cannot make a tick late.
constexpr std::size_t max_searched = 10'000;
/// Likewise, a page ends at the entity with which its compounds pass this.
constexpr std::size_t max_compound_bytes_read = std::size_t{64} * 1024;

/// What one request may still read of compounds. Their values are far more work than the entities' count says.
class Allowance {
 public:
  void spend(std::span<const detail::Value> values) {
    for (const detail::Value& value : values) bytes_ += value.packed.size();
  }
  [[nodiscard]] bool is_spent() const { return bytes_ >= max_compound_bytes_read; }

 private:
  std::size_t bytes_ = 0;
};

Json entity_json(detail::AnyWorld& world, ecs::EntityId id, Allowance& allowance) {
  Json components = Json::object();
  const bool exists = world.read(id, [&](const Type& type, std::span<const detail::Value> values) {
    allowance.spend(values);
    components[type.name] = host::json_of(type, values);
  });
  return exists ? Json{{"id", id.value}, {"components", std::move(components)}} : Json();
}

bool matches(detail::AnyWorld& world, ecs::EntityId id, const Query& query, Allowance& allowance) {
  unsigned met = query.met_by_id(id.value);
  if (met == query.all_conditions()) return true;
  world.read(id, [&](const Type& type, std::span<const detail::Value> values) {
    allowance.spend(values);
    met |= query.met_by(type, values);
  });
  return met == query.all_conditions();
}

Json field_json(const Field& field) {
  Json json{{"name", field.name}, {"is_text", field.type == Scalar::text}, {"is_entity", field.entity}};
  Json& choices = json["choices"] = field.type == Scalar::boolean ? Json{"false", "true"} : Json::array();
  for (const auto& [name, value] : field.values) choices.push_back(name);
  return json;
}

}  // namespace

Json components_json(const Schema& schema) {
  Json components = Json::array();
  for (const Type& type : schema.types()) {
    if (type.role != Role::component) continue;
    Json fields = Json::array();
    for (const Field& field : type.fields) fields.push_back(field_json(field));
    components.push_back({{"name", type.name}, {"replicated", type.replicated()}, {"fields", std::move(fields)}});
  }
  return components;
}

// An offset counts entities, so it passes some over when earlier ones are destroyed. `after` goes by slots, which stay.
Json search_entities(host::Room& room, const HttpRequest& request) {
  detail::AnyWorld& world = room.simulation().world();
  const std::uint64_t offset = whole_number(request, "offset", 0, ecs::max_entities).value_or(0);
  const std::uint64_t limit = whole_number(request, "limit", 1, max_page_size).value_or(default_page_size);
  const ecs::EntityId after{whole_number(request, "after", 0, std::numeric_limits<std::uint64_t>::max()).value_or(0)};
  const Query query(room.simulation().schema(), parameter(request, "search"));
  Json page = Json::array();
  std::uint64_t place = 0;
  std::size_t searched = 0;
  ecs::EntityId last;
  Allowance allowance;
  world.each_entity([&](ecs::EntityId id) {
    if (place++ < offset || (after && id.slot() <= after.slot())) return true;
    last = id;
    if (matches(world, id, query, allowance)) page.push_back(entity_json(world, id, allowance));
    return page.size() < limit && ++searched < max_searched && !allowance.is_spent();
  });
  const bool has_more = place < world.entity_count();
  Json result{{"tick", room.current_tick()},
              {"total", world.entity_count()},
              {"offset", offset},
              {"next_offset", has_more ? Json(place) : Json()},
              {"next_after", has_more ? Json(last.value) : Json()},
              {"entities", std::move(page)}};
  if (!query.hint().empty()) result["hint"] = query.hint();
  return result;
}

HttpResponse read_entity(host::LiveRoom& live, ecs::EntityId id, const HttpRequest& request) {
  host::Room& room = *live.room();
  Allowance allowance;
  Json entity = entity_json(room.simulation().world(), id, allowance);
  if (entity.is_null()) return json_response({{"error", "no such entity"}, {"tick", room.current_tick()}}, 404);
  entity["tick"] = room.current_tick();
  entity["edits_waiting"] = std::ranges::count(room.waiting_edits(), id, &sim::Edit::entity);
  if (const std::optional<PlayerView> player = PlayerView::of(live, request))
    entity["sent"] = player->sent_components(id);
  return json_response(entity);
}

}  // namespace tickflock::admin
