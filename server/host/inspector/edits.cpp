// Changing entities. entities.cpp finds and reads them.
#include <spdlog/spdlog.h>

#include <ranges>

#include "protocol/base/text.hpp"
#include "server/host/inspector/entities.hpp"
#include "server/host/lobby/json_table.hpp"

namespace tickflock::admin {
namespace {

/// The component's table as the next tick will find it, after the edits that already wait for that.
std::vector<std::uint8_t> coming_table(host::Room& room, ecs::EntityId id, const Type& type) {
  for (const sim::Edit& edit : room.waiting_edits() | std::views::reverse) {
    if (edit.entity == id && edit.type == room.simulation().schema().index_of(type)) return edit.table;
  }
  std::vector<std::uint8_t> table;
  const bool exists = room.simulation().world().read(id, [&](const Type& own, std::span<const detail::Value> values) {
    if (&own == &type) table = detail::write_table(type, values);
  });
  if (!exists) throw BadRequest("no such entity", 404);
  if (table.empty()) throw BadRequest(fmt::format("entity {} has no {}", id.value, type.name), 409);
  if (const std::string problem = detail::why_unreadable(type, table); !problem.empty()) throw BadRequest(problem, 409);
  return table;
}

std::vector<std::uint8_t> with_value(const Type& type, Bytes table, const Field& changed, const std::string& text) {
  try {
    const std::vector<std::uint8_t> given = host::table_from_texts(type, {{changed.name, text}});
    std::vector<detail::Value> values;
    values.reserve(type.fields.size());
    for (const Field& field : type.fields)
      values.push_back(detail::read_field(field, &field == &changed ? given : table));
    return detail::write_table(type, values);
  } catch (const host::BadValue& error) {
    throw BadRequest(error.what());
  }
}

Json submit(host::Room& room, sim::Edit edit, const std::string& what) {
  const std::uint64_t id = edit.entity.value;
  if (const std::string why = sim::why_refused(room.simulation().world(), edit); !why.empty())
    throw BadRequest(why, 409);
  if (!room.edit(std::move(edit)))
    throw BadRequest("too many edits wait for the next tick; step or resume the room", 429);
  spdlog::info("room {}: entity {} is edited in tick {}: {}", room.name(), id, room.current_tick() + 1, what);
  return {{"tick", room.current_tick() + 1}};
}

}  // namespace

Json set_field(host::Room& room, ecs::EntityId id, const HttpRequest& request) {
  const Schema& schema = room.simulation().schema();
  const std::string path = parameter(request, "field");
  const std::size_t dot = path.find('.');
  const Type* type = schema.find(path.substr(0, dot));
  if (dot == std::string::npos || !request.query.contains("value"))
    throw BadRequest("give a field, such as Position.x, and a value");
  if (type == nullptr || type->role != Role::component)
    throw BadRequest("no component is named " + protocol::printable(path.substr(0, dot), 64));
  const auto field = std::ranges::find(type->fields, path.substr(dot + 1), &Field::name);
  if (field == type->fields.end())
    throw BadRequest(fmt::format("{} has no field {}", type->name, protocol::printable(path.substr(dot + 1), 64)));

  const std::string value = parameter(request, "value");
  return submit(room, {id, schema.index_of(*type), with_value(*type, coming_table(room, id, *type), *field, value)},
                path + " becomes " + protocol::printable(value));
}

Json destroy_entity(host::Room& room, ecs::EntityId id) {
  if (!room.simulation().world().read(id, [](const auto&...) {})) throw BadRequest("no such entity", 404);
  return submit(room, {id}, "it is destroyed");
}

}  // namespace tickflock::admin
