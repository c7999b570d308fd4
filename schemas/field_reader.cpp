#include "schemas/field_reader.hpp"

#include <algorithm>
#include <bit>

namespace tickflock::detail {
namespace {

constexpr std::uint32_t length_bits = 6;
constexpr std::size_t max_earlier_names = 16;
constexpr std::size_t max_slot = 4096;
constexpr std::size_t max_alignment = 32;
/// FlatBuffers finds a table's fields by offsets of 16 bits.
constexpr std::size_t max_table_bytes = 65'000;
/// A default value can always be sent, though a number may then take more bytes than it has.
constexpr std::size_t max_default_bytes = max_compound_bytes / 2;
/// What a union's tag takes in its table, with padding.
constexpr std::size_t tag_bytes = 8;
/// In front of a text or a list in a compound.
constexpr std::size_t max_count_bytes = 3;

std::pair<Coding, std::uint32_t> coding_of(const Field& field) {
  const auto bits = static_cast<std::uint32_t>(scalar_bytes(field.type) * 8);
  if (field.compound() || field.max_bytes > small_entity_bytes) return {Coding::patched, 1 + length_bits + 19};
  if (field.angle_bits != 0) return {Coding::fixed, field.angle_bits};
  if (field.steps != 0) return {Coding::signed_varying, length_bits + 32};
  switch (field.type) {
    case Scalar::boolean:
      return {Coding::fixed, 1};
    case Scalar::i16:
    case Scalar::i32:
    case Scalar::i64:
      return {Coding::signed_varying, length_bits + bits};
    case Scalar::u16:
    case Scalar::u32:
    case Scalar::u64:
      return {Coding::unsigned_varying, length_bits + bits};
    case Scalar::text:
      return {Coding::text, 1 + length_bits + 16};
    default:
      return {Coding::fixed, bits};
  }
}

std::vector<std::pair<std::string, std::int64_t>> values_of(
    const flatbuffers::Vector<flatbuffers::Offset<wire::EnumValue>>* values) {
  std::vector<std::pair<std::string, std::int64_t>> all;
  for (flatbuffers::uoffset_t at = 0; values != nullptr && at < values->size(); ++at)
    all.emplace_back(name_of(*values->Get(at)->name()), values->Get(at)->value());
  return all;
}

constexpr const char* impossible_place = "has an impossible place in its table";

const char* check_alone(const Field& field) {
  const FieldLayout& layout = field.layout;
  if ((field.steps != 0 || field.angle_bits != 0) && !is_real(field)) return "is quantised but is no float";
  if (field.steps != 0 && !(field.steps >= 1e-9 && field.steps <= 1e9)) return "has steps outside 1e-9 to 1e9";
  if (field.tolerance != 0 && field.steps == 0 && field.angle_bits == 0) return "has a tolerance but is not quantised";
  if (field.angle_bits > 24) return "has an angle of more than 24 bits";
  if ((field.entity && field.type != Scalar::u64) || (field.symbol && field.type != Scalar::text))
    return "has an attribute of another type";
  const bool has_own_size = field.type == Scalar::structure || field.type == Scalar::array;
  const bool is_aligned = std::has_single_bit(layout.slot_alignment) && layout.slot_alignment <= max_alignment &&
                          layout.slot_bytes != 0 && layout.slot_bytes % layout.slot_alignment == 0;
  return is_aligned && (has_own_size || scalar_bytes(field.type) <= layout.slot_bytes) ? "" : impossible_place;
}

/// A union's tag has the slot before its own.
bool has_tags(const Field& field) {
  return field.type == Scalar::one_of || (field.type == Scalar::list && field.members[0].type == Scalar::one_of);
}

/// Whether a field can follow another in a table. Only the members of a struct that a type lists share a slot.
bool follows(const Field* before, const Field& field, bool may_share) {
  const unsigned slot = field.layout.slot;
  const unsigned last = before != nullptr ? before->layout.slot : 2;
  if (slot % 2 != 0 || slot > max_slot || field.type == Scalar::array) return false;
  if (slot != last || before == nullptr) return slot >= last + (has_tags(field) ? 4 : 2);
  return may_share && before->layout.slot_bytes == field.layout.slot_bytes && !has_bytes(*before) && !has_bytes(field);
}

const char* check_table(std::span<const Field> fields, bool may_share) {
  std::size_t bytes = 0;
  const Field* before = nullptr;
  for (const Field& field : fields) {
    if (!follows(before, field, may_share)) return "is out of order";
    const FieldLayout& in_table = (field.type == Scalar::optional ? field.members[0] : field).layout;
    if (before == nullptr || before->layout.slot != field.layout.slot)
      bytes += in_table.slot_bytes + in_table.slot_alignment + tag_bytes;
    before = &field;
  }
  return bytes > max_table_bytes ? "makes its table larger than FlatBuffers allows" : "";
}

bool may_hold(const Field& compound, const Field& member) {
  using enum Scalar;
  const FieldLayout& layout = member.layout;
  switch (compound.type) {
    case list:
      return !has_items(member) && compound.max_items != 0;
    case array:
      return is_inline(member) && member.type != array &&
             layout.slot_bytes * compound.max_items == compound.layout.slot_bytes;
    case structure:
      return is_inline(member) && layout.offset + layout.slot_bytes <= compound.layout.slot_bytes;
    case one_of:
      return layout.tag != 0 && (member.type == table || member.type == structure || member.type == text);
    case optional:
      return member.type <= text || member.type == structure || member.type == table;
    default:
      return true;
  }
}

/// Whether it has no more padding than alignment explains. A small value then cannot stand for many bytes.
bool is_dense(const Field& field) {
  if (field.type != Scalar::structure)
    return field.type == Scalar::array || field.layout.slot_bytes == scalar_bytes(field.type);
  std::size_t most = max_alignment;
  for (const Field& member : field.members) most += member.layout.slot_bytes + member.layout.slot_alignment;
  return field.layout.slot_bytes <= most;
}

bool has_whole_rotations(std::span<const Field> fields) {
  unsigned next = 0;
  for (const Field& field : fields) {
    const bool is_in_turn = next != 0 ? field.rotation == next : field.rotation <= 1;
    if (!is_in_turn || (field.rotation != 0 && (field.steps == 0 || field.angle_bits != 0))) return false;
    next = field.rotation == 0 || field.rotation == 4 ? 0 : field.rotation + 1;
  }
  return next == 0;
}

}  // namespace

std::string name_of(const flatbuffers::String& name) {
  return std::string(name.string_view().substr(0, max_name_bytes));
}

std::vector<std::string> names_of(const flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>* names) {
  std::vector<std::string> all;
  for (flatbuffers::uoffset_t at = 0; names != nullptr && at < names->size() && at < max_earlier_names; ++at)
    all.push_back(name_of(*names->Get(at)));
  return all;
}

// Every list has its size from the start, so that a field can point at one that is not read yet.
FieldReader::FieldReader(const wire::GameSchema& schema) : schema_(schema), lists_(std::make_shared<MemberLists>()) {
  if (schema.members() == nullptr) return;
  for (const wire::Members* members : *schema.members()) lists_->emplace_back(members->fields()->size());
  is_reached_.resize(lists_->size());
}

std::string FieldReader::read(const wire::TypeInfo& info, Type& type) {
  if (info.fields()->size() > max_fields) return type.name + " has more than " + std::to_string(max_fields) + " fields";
  type.fields.reserve(info.fields()->size());
  for (const wire::FieldInfo* field_info : *info.fields()) {
    Field& field = type.fields.emplace_back();
    std::string problem = read_field(*field_info, field);
    if (problem.empty() && field.compound()) problem = read_members();
    if (problem.empty() && field.compound()) problem = check_compound(field);
    if (problem.empty()) problem = check_table(type.fields, true);
    if (problem.empty() && !field.compound() &&
        field.layout.offset + scalar_bytes(field.type) > field.layout.slot_bytes)
      problem = impossible_place;
    if (!problem.empty()) return type.name + "." + field.name + " " + problem;
    if (field.compound()) field.max_bytes = most_bytes(field, 0);
  }
  return has_whole_rotations(type.fields) ? "" : type.name + " has a rotation that is not four floats with steps";
}

std::string FieldReader::read_field(const wire::FieldInfo& info, Field& field) {
  field.name = name_of(*info.name());
  field.type = static_cast<Scalar>(info.type());
  if (field.type > Scalar::optional) return "has a type that this version does not know";
  field.steps = info.steps();
  field.angle_bits = info.angle_bits();
  field.tolerance = info.tolerance();
  field.symbol = info.symbol();
  field.entity = info.entity();
  field.max_bytes = field.type == Scalar::text ? info.max_bytes() : 0;
  field.press = info.press();
  field.max_items = info.max_items();
  field.rotation = info.rotation();
  field.values = values_of(info.values());
  field.flags = values_of(info.flags());
  field.was = names_of(info.was());
  field.layout = {info.slot(), info.slot_bytes(), info.slot_alignment(), info.offset(), info.default_bits()};
  field.layout.tag = info.tag();
  field.layout.is_unlimited = info.unlimited();
  std::tie(field.layout.coding, field.layout.max_bits) = coding_of(field);
  if (!field.compound()) return check_alone(field);

  if (info.members() >= lists_->size()) return "holds fields that the schema does not have";
  field.members = (*lists_)[info.members()];
  if (field.members.size() > max_fields) return "holds more than " + std::to_string(max_fields) + " fields";
  if (field.max_items > max_list_items) return "holds more than " + std::to_string(max_list_items) + " items";
  if (has_items(field) && field.members.size() != 1) return "does not say what it holds";
  if (!is_reached_[info.members()]) reached_.push_back(info.members());
  is_reached_[info.members()] = true;
  return check_alone(field);
}

// All that the last field leads to is read before any of it is checked, because the lists may form a circle.
std::string FieldReader::read_members() {
  for (std::size_t next = checked_; next < reached_.size(); ++next) {
    const flatbuffers::uoffset_t list = reached_[next];
    flatbuffers::uoffset_t at = 0;
    for (Field& member : (*lists_)[list]) {
      const std::string problem = read_field(*schema_.members()->Get(list)->fields()->Get(at++), member);
      if (!problem.empty()) return "holds " + member.name + ", which " + problem;
    }
  }
  for (; checked_ < reached_.size(); ++checked_) {
    for (Field& member : (*lists_)[reached_[checked_]]) {
      if (std::string problem = member.compound() ? check_compound(member) : ""; !problem.empty()) return problem;
    }
  }
  return {};
}

std::string FieldReader::check_compound(Field& field) {
  const auto fits = [&](const Field& member) { return may_hold(field, member) && is_dense(member); };
  if (!std::ranges::all_of(field.members, fits) || (field.type == Scalar::structure && field.members.empty()))
    return "holds a field that cannot be there";
  std::string problem = field.type == Scalar::table ? check_table(field.members, false) : "";
  if (problem.empty()) problem = measure_default(field, 0);
  if (problem.empty()) field.layout.height = defaults_[&field].height;
  return problem;
}

// A list, a union and an optional are empty by default. So only the other compounds are followed, and a circle of
// those shows as too great a depth.
std::string FieldReader::measure_default(const Field& field, unsigned depth) {
  if (defaults_.contains(&field)) return {};
  const bool is_level = field.type == Scalar::table || field.type == Scalar::structure;
  const auto too_deep = [] { return "is nested more than " + std::to_string(max_depth) + " deep"; };
  if (depth > 2 * max_depth) return too_deep();
  Default sum;
  if (is_level || field.type == Scalar::array) {
    for (const Field& member : field.members) {
      if (std::string problem = measure_default(member, depth + 1); !problem.empty()) return problem;
      sum = {sum.bytes + defaults_[&member].bytes, std::max(sum.height, defaults_[&member].height)};
    }
  }
  const std::uint64_t bytes = std::uint64_t{sum.bytes} * (field.type == Scalar::array ? field.max_items : 1);
  if (is_level && ++sum.height > max_depth) return too_deep();
  if (bytes > max_default_bytes)
    return "takes more than " + std::to_string(max_default_bytes) + " bytes even when empty";
  sum.bytes = std::max<std::size_t>(static_cast<std::size_t>(bytes), is_inline(field) ? field.layout.slot_bytes : 1);
  defaults_[&field] = sum;
  return {};
}

// With every list and text at its limit. What could be larger than max_compound_bytes counts as that.
std::size_t FieldReader::most_bytes(const Field& field, unsigned depth) {
  if (field.type == Scalar::text) return max_count_bytes + field.max_bytes;
  if (!field.compound()) return (field.layout.max_bits + 6) / 7;
  const auto [known, is_new] = most_bytes_.emplace(&field, max_compound_bytes);
  if (!is_new || depth > 3 * max_depth) return known->second;
  std::uint64_t bytes = 0;
  for (const Field& member : field.members) {
    const std::uint64_t own = most_bytes(member, depth + 1);
    bytes = field.type == Scalar::one_of ? std::max(bytes, own) : bytes + own;
  }
  if (field.type == Scalar::list || field.type == Scalar::array) bytes *= field.max_items;
  return known->second = static_cast<std::size_t>(std::min<std::uint64_t>(bytes + max_count_bytes, max_compound_bytes));
}

}  // namespace tickflock::detail
