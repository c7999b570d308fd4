// From tables to JSON. json_reader.cpp is the other way.
#include <fmt/core.h>

#include <cmath>

#include "server/host/lobby/json_table.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::host {
namespace {

using cli::Json;

Json json_of_scalar(const Field& field, const detail::Value& value) {
  if (field.type == Scalar::boolean) return value.bits != 0;
  if (field.type == Scalar::f64) return detail::real_of(field, value);
  // Through its shortest text, so that 0.1f shows as 0.1. What is not finite becomes null.
  if (field.type == Scalar::f32)
    return os::parse_number<double>(fmt::format("{}", static_cast<float>(detail::real_of(field, value)))).value_or(NAN);
  const std::int64_t integer = detail::integer_of(field, value);
  for (const auto& [name, known] : field.values) {
    if (known == integer) return name;
  }
  return field.type == Scalar::u64 ? Json(value.bits) : Json(integer);
}

}  // namespace

Json json_of(const detail::Node& node) {
  const Field& field = *node.field;
  if (field.type == Scalar::text) return node.text;
  if (!field.compound()) return json_of_scalar(field, {node.bits});
  if (field.type == Scalar::optional) return node.items.empty() ? Json() : json_of(node.items[0]);
  if (field.type == Scalar::one_of)
    return node.items.empty() ? Json() : Json{{"type", node.items[0].field->name}, {"value", json_of(node.items[0])}};
  Json json = detail::has_items(field) ? Json::array() : Json::object();
  for (const detail::Node& item : node.items)
    (json.is_array() ? json.emplace_back() : json[item.field->name]) = json_of(item);
  return json;
}

Json json_of(const Type& type, std::span<const detail::Value> values) {
  Json table = Json::object();
  for (std::size_t at = 0; at < values.size(); ++at) {
    Json* place = &table;
    std::string_view name = type.fields[at].name;
    for (std::size_t dot = 0; (dot = name.find('.')) != std::string_view::npos; name.remove_prefix(dot + 1))
      place = &(*place)[std::string(name.substr(0, dot))];
    (*place)[std::string(name)] = json_of(detail::tree_of(type.fields[at], values[at]));
  }
  return table;
}

Json json_of(const Type& type, Bytes table) {
  std::vector<detail::Value> values;
  values.reserve(type.fields.size());
  for (const Field& field : type.fields) values.push_back(detail::read_field(field, table));
  return json_of(type, values);
}

TextMap texts_of(const Type& type, Bytes table) {
  const Json fields = json_of(type, table);
  TextMap texts;
  for (const auto& [name, value] : fields.items())
    texts[name] = value.is_string() ? value.get<std::string>() : cli::to_text(value);
  return texts;
}

}  // namespace tickflock::host
