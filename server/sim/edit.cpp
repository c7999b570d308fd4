#include "server/sim/edit.hpp"

namespace tickflock::sim {
namespace {

std::string refusal_of(detail::AnyWorld& world, ecs::EntityId entity, std::size_t type, Bytes table) {
  try {
    world.replace(entity, type, table, true);
    return {};
  } catch (const ecs::Error& error) {
    return error.what();
  }
}

void destroy_if_alive(detail::AnyWorld& world, ecs::EntityId id) {
  ecs::detail::Core& core = world.imager().core;
  if (const ecs::detail::Handle entity = core.find(id); entity.slot != ecs::detail::no_slot) core.destroy(entity);
}

}  // namespace

std::string why_refused(detail::AnyWorld& world, const Edit& edit) {
  return edit.type ? refusal_of(world, edit.entity, *edit.type, edit.table) : "";
}

void queue_edit(const Edit& edit, detail::InputQueue& inputs) {
  detail::InputQueue::Entry& entry = inputs.add(detail::InputQueue::Kind::edit, {});
  entry.number = edit.entity.value;
  entry.code = edit.type ? 0 : 1;
  if (edit.type) inputs.add_part(*edit.type, edit.table);
}

void apply_edits(detail::AnyWorld& world, const detail::InputQueue& inputs) {
  for (const detail::InputQueue::Entry& entry : inputs.entries()) {
    if (entry.kind != detail::InputQueue::Kind::edit) continue;
    const ecs::EntityId entity{entry.number};
    for (const detail::InputQueue::Part& part : inputs.parts(entry)) {
      const Bytes table = inputs.bytes(part);
      if (refusal_of(world, entity, part.type, table).empty()) world.replace(entity, part.type, table, false);
    }
    if (entry.code != 0) destroy_if_alive(world, entity);
  }
}

}  // namespace tickflock::sim
