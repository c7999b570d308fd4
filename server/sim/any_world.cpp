// The parts of a world that need none of a game's types. In the headers, every game would compile them again.
#include <tickflock/detail/any_world.hpp>

namespace tickflock::detail {

void Stage::note_cut(const Type& type, const Field& field) {
  if (std::ranges::count(cut_fields, std::pair(&type, &field)) == 0) cut_fields.emplace_back(&type, &field);
}

std::vector<ContextInfo> describe_contexts(const ecs::detail::Core& game, const ecs::detail::Core& input) {
  const auto describe = [](const ecs::detail::Core& core) {
    return ContextInfo{core.name(), core.size(), core.describe_groups(), core.describe_collectors()};
  };
  return {describe(game), describe(input)};
}

std::string replicator_name(const Type& type) { return "Replicate" + type.name + "System"; }

void Imager::capture(WorldImage& image) const {
  core.save(image.slots, mirrors);
  image.components.resize(type_count);
  ecs::detail::SparseSlots slots;
  for (const Component& own : components) {
    WorldImage::Component& component = image.components[own.type];
    component.known = true;
    core.save(own.pool, component.present.slots, component.removed.slots);
    make_sparse(component.present.slots, slots);
    own.copy_out(core.pool(own.pool).values, slots, component.present.fields);
    make_sparse(component.removed.slots, slots);
    own.copy_out(core.pool(own.pool).removed_values, slots, component.removed.fields);
  }
}

void make_room(FieldValues& fields, std::span<const std::size_t> sizes, std::span<std::uint8_t*> starts) {
  fields.resize(sizes.size());
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    fields[at].resize(sizes[at]);
    starts[at] = fields[at].data();
  }
}

void append_with_length(std::vector<std::uint8_t>& values, std::string_view bytes) {
  const auto length = static_cast<std::uint32_t>(bytes.size());
  const auto* first = reinterpret_cast<const std::uint8_t*>(&length);
  values.insert(values.end(), first, first + sizeof length);
  values.insert(values.end(), bytes.begin(), bytes.end());
}

}  // namespace tickflock::detail
