#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/util.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <tickflock/detail/table.hpp>

#include "protocol/wire/nested_table.hpp"

namespace tickflock::detail {

static_assert(std::endian::native == std::endian::little, "values are copied to and from the wire as bytes");

namespace {

bool verify_flat_field(const Field& field, Bytes table, flatbuffers::Verifier& verifier) {
  const auto& root = *flatbuffers::GetRoot<flatbuffers::Table>(table.data());
  const flatbuffers::voffset_t slot = field.layout.slot;
  if (field.type == Scalar::text)
    return root.VerifyOffset(verifier, slot) &&
           verifier.VerifyString(root.GetPointer<const flatbuffers::String*>(slot));
  const std::uint8_t* place = root.GetAddressOf(slot);
  return place == nullptr || verifier.Verify(static_cast<std::size_t>(place - table.data()), field.layout.slot_bytes);
}

}  // namespace

std::int64_t integer_of(const Field& field, const Value& value) {
  const std::size_t unused = 64 - (scalar_bytes(field.type) * 8);
  const bool is_signed = field.type == Scalar::i8 || field.type == Scalar::i16 || field.type == Scalar::i32;
  const std::uint64_t top = value.bits << unused;
  return is_signed ? static_cast<std::int64_t>(top) >> unused : static_cast<std::int64_t>(top >> unused);
}

double real_of(const Field& field, const Value& value) {
  return field.type == Scalar::f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(value.bits))
                                   : std::bit_cast<double>(value.bits);
}

Word word_of(const Field& field, const Value& value) {
  if (field.type == Scalar::f32) return to_word(field, static_cast<float>(real_of(field, value)));
  if (field.type == Scalar::f64) return to_word(field, real_of(field, value));
  if (field.type == Scalar::boolean) return (value.bits & 0xFFU) != 0 ? 1 : 0;
  return field.type == Scalar::i8 ? static_cast<std::uint8_t>(value.bits) : integer_of(field, value);
}

Value value_of(const Field& field, Word word) {
  if (field.type == Scalar::f32) return to_value(from_word<float>(field, word));
  return field.type == Scalar::f64 ? to_value(from_word<double>(field, word)) : to_value(word);
}

std::vector<std::uint8_t> write_table(const Type& type, std::span<const Value> values) {
  flatbuffers::FlatBufferBuilder builder(128);
  std::vector<flatbuffers::Offset<flatbuffers::String>> texts(type.fields.size());
  std::vector<Node> trees;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (type.fields[at].type == Scalar::text && !values[at].text.empty())
      texts[at] = builder.CreateString(values[at].text);
    if (type.fields[at].compound()) trees.push_back(tree_of(type.fields[at], values[at]));
  }
  std::vector<NestedField> compounds;
  compounds.reserve(trees.size());
  for (const Node& tree : trees) compounds.emplace_back(builder, tree);

  const flatbuffers::uoffset_t start = builder.StartTable();
  for (const NestedField& compound : compounds) compound.add_to_table(builder);
  std::vector<std::uint8_t> slot;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const Field& field = type.fields[at];
    if (has_bytes(field)) {
      builder.AddOffset(field.layout.slot, texts[at]);
      continue;
    }
    slot.resize(field.layout.slot_bytes);
    std::memcpy(&slot[field.layout.offset], &values[at].bits, scalar_bytes(field.type));
    if (at + 1 < values.size() && type.fields[at + 1].layout.slot == field.layout.slot) continue;
    builder.Align(field.layout.slot_alignment);
    builder.PushBytes(slot.data(), slot.size());
    builder.TrackField(field.layout.slot, builder.GetSize());
    slot.clear();
  }
  builder.Finish(flatbuffers::Offset<flatbuffers::Table>(builder.EndTable(start)));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

std::string why_unreadable(const Type& type, Bytes table, LongLists long_lists) {
  flatbuffers::Verifier verifier(table.data(), table.size());
  const std::size_t offset = table.size() < 8 ? 0 : verifier.VerifyOffset(0);
  bool is_sound = offset != 0 && verifier.VerifyTableStart(table.data() + offset);
  for (const Field& field : type.fields) {
    std::string problem;
    if (is_sound && field.compound()) read_nested(field, table, long_lists, problem);
    if (!problem.empty()) return type.name + "." + field.name + problem;
    is_sound = is_sound && (field.compound() || verify_flat_field(field, table, verifier));
  }
  return is_sound ? "" : "the bytes are not a " + type.name;
}

Value read_field(const Field& field, Bytes table) {
  const auto& root = *flatbuffers::GetRoot<flatbuffers::Table>(table.data());
  Value value;
  if (field.compound()) {
    std::string problem;
    const Node tree = read_nested(field, table, LongLists::read, problem);
    value.packed = problem.empty() ? write_tree(tree, Form::exact) : packed_default(field, Form::exact);
  } else if (field.type == Scalar::text) {
    if (const auto* text = root.GetPointer<const flatbuffers::String*>(field.layout.slot))
      value.text = text->string_view();
  } else if (const std::uint8_t* slot = root.GetAddressOf(field.layout.slot)) {
    std::memcpy(&value.bits, slot + field.layout.offset, scalar_bytes(field.type));
  } else {
    value.bits = field.layout.default_bits;
  }
  return value;
}

bool cut_to_limits(const Field& field, Value& value) {
  if (field.layout.is_unlimited) return false;
  if (!field.compound()) return std::exchange(value.text, clip(value.text, field.max_bytes)).size() > field.max_bytes;
  Recoded within = recode(field, value.packed, Form::exact, Form::exact);
  value.packed = std::move(within.bytes);
  return within.was_cut;
}

void map_entities(const Field& field, Value& value, const EntityMap& map) {
  if (field.entity) value.bits = map(value.bits);
  if (field.compound()) value.packed = recode(field, value.packed, Form::exact, Form::exact, map).bytes;
}

std::string check_value(const Type& type, const Field& field, const Value& value) {
  const std::string problem = problem_with(tree_of(field, value));
  return problem.empty() ? "" : type.name + "." + field.name + problem;
}

std::string check_values(const Type& type, Bytes table) {
  for (const Field& field : type.fields) {
    if (std::string problem = check_value(type, field, read_field(field, table)); !problem.empty()) return problem;
  }
  return {};
}

}  // namespace tickflock::detail
