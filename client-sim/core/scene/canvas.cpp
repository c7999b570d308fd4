#include "client-sim/core/scene/canvas.hpp"

#include <algorithm>
#include <bit>
#include <tickflock/detail/rotation.hpp>

namespace tickflock::client {

double Between::number(const Type& type, std::size_t field) const {
  const bool moves = ((to.present >> type.layout.component) & 1U) != 0;
  const auto ends = [&](std::size_t place) {
    const std::size_t at = type.layout.first_word + place;
    const Field& info = type.fields[place];
    return std::pair(detail::number_of(info, from.words[at]), detail::number_of(info, (moves ? to : from).words[at]));
  };
  return detail::blend_field(type.fields[field], field, ends, share);
}

double Between::number(const Type& type, std::size_t field, std::span<const double> offsets) const {
  if (offsets.empty()) return number(type, field);
  // Blending it with itself leaves a number as it is, and makes a rotation one again.
  const auto twice = [&](std::size_t place) {
    const double value =
        detail::moved(type.fields[place], number(type, place), offsets[type.layout.first_word + place]);
    return std::pair(value, value);
  };
  return detail::blend_field(type.fields[field], field, twice, 0);
}

Canvas::Canvas(const detail::ReplicaData& newest) : newest_(newest) {
  data.is_drawn = true;
  data.own_schema = newest.own_schema;
}

void Canvas::restart() {
  data.schema = newest_.schema;
  data.bindings = newest_.bindings;
  data.tick_rate = newest_.tick_rate;
  data.restarted.emit();
}

void Canvas::clear() {
  for (std::uint32_t index = 0; index < data.rows.size(); ++index) {
    if (data.rows[index].id) remove(index);
  }
  data.forget_rows();
  hidden_.clear();
}

void Canvas::begin_frame(double tick) {
  ++frame_;
  data.tick = tick < static_cast<double>(newest_.tick) ? static_cast<Tick>(std::max(tick, 0.0)) : newest_.tick;
}

bool Canvas::paint(const Type& type, const Between& pose, std::span<const double> offsets, detail::Word* words) {
  bool has_changed = false;
  for (std::size_t field = 0; field < type.fields.size(); ++field) {
    const Field& info = type.fields[field];
    const std::size_t at = type.layout.first_word + field;
    detail::Word word = pose.from.words[at];
    if (detail::is_smooth(info)) {
      word = std::bit_cast<detail::Word>(pose.number(type, field, offsets));
    } else if (detail::has_bytes(info)) {
      const std::string_view text = newest_.texts.text(word);
      if (text == data.texts.text(words[at])) continue;
      data.texts.release(words[at]);
      word = data.texts.acquire(text);
      has_changed = true;
    }
    has_changed = std::exchange(words[at], word) != word || has_changed;
  }
  return has_changed;
}

void Canvas::show(ecs::EntityId id, const Between& pose, std::span<const double> offsets) {
  const auto known = data.indices.find(id);
  const bool is_new = known == data.indices.end();
  const std::uint32_t index = is_new ? data.add_row(id) : known->second;
  data.alias_of_row.resize(data.rows.size());
  shown_in_frame_.resize(data.rows.size());
  shown_in_frame_[index] = frame_;

  detail::ReplicaData::Row& row = data.rows[index];
  detail::Word* words = data.words_of(index);
  std::uint64_t changed = row.present ^ pose.from.present;
  data.release_texts(row.present & changed, words);
  row.present = pose.from.present;
  protocol::for_each_bit(row.present, [&](std::uint32_t number) {
    if (paint(detail::component_of(*data.schema, number), pose, offsets, words)) changed |= std::uint64_t{1} << number;
  });
  if (changed == 0 && !is_new) return;
  row.tick = data.tick;
  if (is_new) {
    data.added.emit({data, index});
  } else {
    data.emit_change(index, changed);
  }
}

void Canvas::alias(ecs::EntityId id, ecs::EntityId other) {
  const std::uint32_t index = data.indices.at(id);
  if (data.alias_of_row[index] == other) return;
  data.aliases.erase(std::exchange(data.alias_of_row[index], other));
  data.aliases[other] = index;
}

void Canvas::end_frame() {
  for (const ecs::EntityId id : std::exchange(hidden_, {})) {
    const auto known = data.indices.find(id);
    if (known != data.indices.end() && shown_in_frame_[known->second] != frame_) remove(known->second);
  }
}

void Canvas::remove(std::uint32_t index) {
  data.remove_row(index);
  data.aliases.erase(std::exchange(data.alias_of_row[index], {}));
}

}  // namespace tickflock::client
