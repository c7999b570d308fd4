// From JSON and text to tables. json_of.cpp is the other way.
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <limits>

#include "protocol/base/text.hpp"
#include "protocol/wire/value_tree.hpp"
#include "server/host/lobby/json_table.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::host {
namespace {

using detail::Node;
/// Unlike cli::Json, it takes no longer for each member the more that an object has.
using Given = nlohmann::json;

[[noreturn]] void refuse(const std::string& path, const std::string& rule) { throw BadValue(path + " " + rule); }

std::string plain_text(const Given& given) {
  return given.is_string() ? given.get<std::string>() : given.dump(-1, ' ', false, Given::error_handler_t::replace);
}

template <class Named, class Name>
std::string names_in(const Named& all, Name name) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const auto& one : all) names.push_back(std::invoke(name, one));
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

std::uint64_t read_integer(const Field& field, const std::string& text, const std::string& path) {
  const bool is_signed =
      field.type == Scalar::i8 || field.type == Scalar::i16 || field.type == Scalar::i32 || field.type == Scalar::i64;
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - (detail::scalar_bytes(field.type) * 8));
  const std::uint64_t highest = is_signed ? mask / 2 : mask;
  const std::int64_t lowest = is_signed ? -static_cast<std::int64_t>(highest) - 1 : 0;
  if (const auto positive = os::parse_number<std::uint64_t>(text); positive && *positive <= highest) return *positive;
  // Through a double too, since some backends write 3 as 3.0.
  const auto real = os::parse_number<double>(text);
  const bool is_exact = real && *real == std::floor(*real) && std::abs(*real) < 0x1p53;
  const auto number = is_exact ? static_cast<std::int64_t>(*real) : os::parse_number<std::int64_t>(text);
  if (!number || *number < lowest || (*number > 0 && static_cast<std::uint64_t>(*number) > highest))
    refuse(path, fmt::format("must be a whole number from {} to {}", lowest, highest));
  return static_cast<std::uint64_t>(*number) & mask;
}

std::uint64_t read_scalar(const Field& field, const std::string& text, const std::string& path) {
  const std::string word = os::lower_case(os::trim(text));
  if (field.type == Scalar::boolean) {
    if (word != "true" && word != "false" && word != "1" && word != "0") refuse(path, "must be true or false");
    return word == "true" || word == "1" ? 1 : 0;
  }
  if (detail::is_real(field)) {
    const auto number = os::parse_number<double>(word);
    const bool is_float = field.type == Scalar::f32;
    if (!number || (is_float && std::abs(*number) > std::numeric_limits<float>::max()))
      refuse(path, "must be a finite number");
    return (is_float ? detail::to_value(static_cast<float>(*number)) : detail::to_value(*number)).bits;
  }
  using Named = std::pair<std::string, std::int64_t>;
  auto named = std::ranges::find(field.values, text, &Named::first);
  if (named == field.values.end())
    named = std::ranges::find(field.values, word, [](const Named& value) { return os::lower_case(value.first); });
  if (named != field.values.end()) return read_integer(field, std::to_string(named->second), path);
  if (!field.values.empty() && !os::parse_number<double>(word))
    refuse(path, "must be one of " + names_in(field.values, &Named::first));
  return read_integer(field, word, path);
}

class TableReader {
 public:
  TableReader(const Type& type, bool refuses_unknown) : type_(type), refuses_unknown_(refuses_unknown) {
    for (const Field& field : type.fields) nodes_.push_back(detail::default_tree(field));
  }

  std::vector<std::uint8_t> read(const Given& given) {
    read_fields("", given);
    std::vector<detail::Value> values;
    for (const Node& node : nodes_) {
      if (const std::string problem = detail::problem_with(node); !problem.empty())
        throw BadValue(type_.name + "." + node.field->name + problem);
      values.push_back({node.bits, node.text, node.field->compound() ? write_tree(node, detail::Form::exact) : ""});
    }
    return detail::write_table(type_, values);
  }

 private:
  /// A type lists the members of its structs as "outer.inner", so `prefix` is "outer." inside one.
  void read_fields(const std::string& prefix, const Given& given) {
    const std::string path = type_.name + "." + prefix;
    for (const auto& [key, value] : object(given, path.substr(0, path.size() - 1)).items()) {
      const std::string name = prefix + key;
      const auto is_inside = [&](const Field& field) { return field.name.starts_with(name + "."); };
      if (const auto field = std::ranges::find(type_.fields, name, &Field::name); field != type_.fields.end()) {
        nodes_[static_cast<std::size_t>(field - type_.fields.begin())] = read_node(*field, value, path + key, 0);
      } else if (std::ranges::any_of(type_.fields, is_inside)) {
        if (!value.is_null()) read_fields(name + ".", value);
      } else {
        note_unknown(type_.name, name, type_.fields);
      }
    }
  }

  Node read_node(const Field& field, const Given& given, const std::string& path, unsigned depth) {
    if (given.is_null()) return detail::default_tree(field);
    if (!field.compound() && given.is_structured()) refuse(path, "must be one value");
    if (field.type < Scalar::text) return {&field, read_scalar(field, plain_text(given), path)};
    if (field.type == Scalar::text)
      return {&field, 0, kept_.emplace_back(plain_text(given)).get_ref<const std::string&>()};
    if (depth == detail::max_depth) refuse(path, fmt::format("is nested over {} deep", detail::max_depth));
    if (field.type == Scalar::optional) {
      const bool is_absent = field.members[0].type != Scalar::text && given == "null";
      return is_absent ? Node{&field} : Node{&field, 0, {}, {read_node(field.members[0], given, path, depth)}};
    }
    if (detail::has_items(field)) return read_items(field, parsed(given), path, depth);
    if (field.type == Scalar::one_of) return read_union(field, parsed(given), path, depth);
    Node node = detail::default_tree(field);
    for (const auto& [key, value] : object(given, path).items()) {
      const auto member = std::ranges::find(field.members, key, &Field::name);
      if (member == field.members.end()) {
        note_unknown(path, key, field.members);
      } else {
        node.items[static_cast<std::size_t>(member - field.members.begin())] =
            read_node(*member, value, path + "." + key, depth + 1);
      }
    }
    return node;
  }

  Node read_items(const Field& field, const Given& given, const std::string& path, unsigned depth) {
    const bool is_array = field.type == Scalar::array;
    if (!given.is_array() || given.size() > field.max_items || (is_array && given.size() != field.max_items))
      refuse(path, fmt::format("must be a list of {}{} items", is_array ? "" : "up to ", field.max_items));
    Node node{&field};
    for (const Given& item : given)
      node.items.push_back(read_node(field.members[0], item, fmt::format("{}[{}]", path, node.items.size()), depth));
    return node;
  }

  Node read_union(const Field& field, const Given& given, const std::string& path, unsigned depth) {
    if (given.is_null()) return {&field};
    const bool is_whole =
        given.is_object() && given.contains("value") && given.contains("type") && given["type"].is_string();
    const auto member = std::ranges::find(field.members, is_whole ? plain_text(given["type"]) : "", &Field::name);
    if (member == field.members.end())
      refuse(path, "must have a value, and as its type one of " + names_in(field.members, &Field::name));
    return {&field, 0, {}, {read_node(*member, given["value"], path + "." + member->name, depth)}};
  }

  /// A compound that is given as text is JSON.
  const Given& parsed(const Given& given) {
    return given.is_string() ? kept_.emplace_back(Given::parse(given.get_ref<const std::string&>(), nullptr, false))
                             : given;
  }

  const Given& object(const Given& given, const std::string& path) {
    const Given& members = parsed(given);
    if (!members.is_object()) refuse(path, "must be a JSON object");
    return members;
  }

  void note_unknown(const std::string& path, const std::string& name, std::span<const Field> known) const {
    if (refuses_unknown_)
      refuse(path, fmt::format("has no {}; it has {}", protocol::printable(name, 64), names_in(known, &Field::name)));
  }

  const Type& type_;
  bool refuses_unknown_;
  std::vector<Node> nodes_;
  /// What the nodes point into.
  std::deque<Given> kept_;
};

}  // namespace

std::vector<std::uint8_t> table_from_json(const Type& type, std::string_view json) {
  return TableReader(type, false).read(Given::parse(json, nullptr, false));
}

std::vector<std::uint8_t> table_from_texts(const Type& type, const TextMap& texts) {
  return TableReader(type, true).read(Given(texts));
}

TextMap texts_from_json(const std::string& what, std::string_view json) {
  const Given members = Given::parse(json, nullptr, false);
  if (!members.is_object()) refuse(what, "must be a JSON object");
  TextMap texts;
  for (const auto& [name, value] : members.items()) texts[name] = plain_text(value);
  return texts;
}

}  // namespace tickflock::host
