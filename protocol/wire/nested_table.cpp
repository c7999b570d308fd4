#include "protocol/wire/nested_table.hpp"

#include <algorithm>

namespace tickflock::detail {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::uoffset_t;
using flatbuffers::voffset_t;

/// A buffer may point at one string or table many times. So reading may cost this many times its size, and no more.
constexpr std::size_t max_sharing = 4;

bool is_list_of_unions(const Field& field) {
  return field.type == Scalar::list && field.members[0].type == Scalar::one_of;
}

voffset_t tag_slot(const Field& field) { return static_cast<voffset_t>(field.layout.slot - sizeof(voffset_t)); }

/// Verifies as it reads. A place is an offset in the buffer, and 0 is none.
class NestedReader {
 public:
  NestedReader(Bytes buffer, LongLists long_lists, std::string& problem)
      : buffer_(buffer),
        verifier_(buffer.data(), buffer.size(), 2 * max_depth),
        long_lists_(long_lists),
        problem_(problem),
        input_left_(buffer.size() * max_sharing) {}

  /// `depth` is how many tables and structs the field is inside.
  Node read_field(const Field& field, std::size_t table, unsigned depth) {
    const std::size_t place = place_of(table, field.layout.slot);
    if (place == 0 || !problem_.empty()) return read_default(field, depth);
    if (field.type == Scalar::optional) return holding(field, read_value(field.members[0], place, depth));
    if (field.type == Scalar::one_of) return read_union(field, place_of(table, tag_slot(field)), place, depth);
    if (field.type != Scalar::list) return read_value(field, place, depth);
    return read_list(field, place, is_list_of_unions(field) ? place_of(table, tag_slot(field)) : 0, depth);
  }

 private:
  struct Items {
    std::size_t first = 0, count = 0;
  };

  static Node holding(const Field& field, Node item) {
    Node node{&field};
    node.items.push_back(std::move(item));
    return node;
  }

  bool require(bool sound, const char* problem = " is damaged") {
    if (!sound && problem_.empty()) problem_ = problem;
    return problem_.empty();
  }

  void require_depth(unsigned depth) {
    if (depth > max_depth && problem_.empty()) problem_ = " is nested more than " + std::to_string(max_depth) + " deep";
  }

  bool spend_input(std::size_t bytes) {
    require(bytes <= input_left_, " points at the same bytes too often");
    input_left_ -= std::min(bytes, input_left_);
    return problem_.empty();
  }

  void count_output(std::size_t bytes) {
    output_ += bytes;
    if (output_ > max_compound_bytes && problem_.empty())
      problem_ = " is larger than " + std::to_string(max_compound_bytes) + " bytes";
  }

  void count_output(const Node& node) {
    if (node.items.empty()) count_output(has_bytes(*node.field) ? 1 : scalar_bytes(node.field->type));
    for (const Node& item : node.items) count_output(item);
  }

  [[nodiscard]] std::size_t place_of(std::size_t table, voffset_t slot) const {
    const voffset_t offset = reinterpret_cast<const flatbuffers::Table*>(&buffer_[table])->GetOptionalFieldOffset(slot);
    return offset == 0 ? 0 : table + offset;
  }

  std::size_t follow(std::size_t place) {
    const std::size_t offset = verifier_.VerifyOffset(place);
    return require(offset != 0) ? place + offset : 0;
  }

  Items items_at(std::size_t place, std::size_t item_bytes) {
    const std::size_t start = follow(place);
    if (start == 0 || !require(verifier_.VerifyVectorOrString(&buffer_[start], item_bytes))) return {};
    uoffset_t count = 0;
    std::memcpy(&count, &buffer_[start], sizeof count);
    return spend_input(count * item_bytes) ? Items{start + sizeof count, count} : Items();
  }

  Node read_default(const Field& field, unsigned depth) {
    require_depth(depth + field.layout.height);
    if (!problem_.empty()) return {&field};
    Node node = default_tree(field);
    count_output(node);
    return node;
  }

  Node read_value(const Field& field, std::size_t place, unsigned depth) {
    Node node{&field};
    require_depth(depth + field.layout.height);
    if (is_inline(field)) {
      if (!require(verifier_.Verify(place, field.layout.slot_bytes))) return node;
      node = read_inline(field, place);
      count_output(node);
    } else if (field.type == Scalar::text) {
      const Items bytes = items_at(place, 1);
      node.text = {reinterpret_cast<const char*>(buffer_.data() + bytes.first), bytes.count};
      count_output(1 + bytes.count);
    } else if (const std::size_t table = follow(place); table != 0 && spend_input(sizeof(uoffset_t))) {
      if (!require(verifier_.VerifyTableStart(&buffer_[table]))) return node;
      for (const Field& member : field.members) {
        node.items.push_back(read_field(member, table, depth + 1));
        if (wants_path_) problem_.insert(0, "." + member.name);
        if (!problem_.empty()) break;
      }
      verifier_.EndTable();
    }
    return node;
  }

  [[nodiscard]] Node read_inline(const Field& field, std::size_t place) const {
    Node node{&field};
    if (!field.compound()) std::memcpy(&node.bits, &buffer_[place], scalar_bytes(field.type));
    if (field.type == Scalar::structure) {
      for (const Field& member : field.members) node.items.push_back(read_inline(member, place + member.layout.offset));
    }
    for (std::size_t at = 0; field.type == Scalar::array && at < field.max_items; ++at)
      node.items.push_back(read_inline(field.members[0], place + (at * field.members[0].layout.slot_bytes)));
    return node;
  }

  Node read_list(const Field& field, std::size_t place, std::size_t place_of_tags, unsigned depth) {
    const Field& item = field.members[0];
    const Items items = items_at(place, item.layout.slot_bytes);
    const Items tags = place_of_tags != 0 ? items_at(place_of_tags, 1) : Items();
    require(item.type != Scalar::one_of || tags.count == items.count);
    if (long_lists_ == LongLists::refuse && items.count > field.max_items && problem_.empty()) {
      problem_ = " has more than " + std::to_string(field.max_items) + " items";
      wants_path_ = true;
    }
    Node node{&field};
    for (std::size_t at = 0; at < items.count && problem_.empty(); ++at) {
      const std::size_t own = items.first + (at * item.layout.slot_bytes);
      node.items.push_back(tags.count != 0 ? read_union(item, tags.first + at, own, depth)
                                           : read_value(item, own, depth));
    }
    return node;
  }

  // A member that the schema lacks is none, as it is to code that flatc generates.
  Node read_union(const Field& field, std::size_t place_of_tag, std::size_t place, unsigned depth) {
    const std::uint8_t tag =
        place_of_tag != 0 && require(verifier_.Verify(place_of_tag, 1)) ? buffer_[place_of_tag] : 0;
    const auto member = std::ranges::find(field.members, tag, [](const Field& each) { return each.layout.tag; });
    if (member == field.members.end()) return {&field};
    return holding(field, read_value(*member, is_inline(*member) ? follow(place) : place, depth));
  }

  Bytes buffer_;
  flatbuffers::Verifier verifier_;
  LongLists long_lists_;
  std::string& problem_;
  /// The problem is with one field, so each table on the way out adds its step to that.
  bool wants_path_ = false;
  std::size_t input_left_, output_ = 0;
};

void write_inline(const Node& node, std::uint8_t* to) {
  const Field& field = *node.field;
  if (!field.compound()) std::memcpy(to, &node.bits, scalar_bytes(field.type));
  for (std::size_t at = 0; at < node.items.size(); ++at) {
    const FieldLayout& layout = node.items[at].field->layout;
    write_inline(node.items[at], to + (field.type == Scalar::array ? at * layout.slot_bytes : layout.offset));
  }
}

/// Returns where it is, as the builder counts.
uoffset_t push_inline(FlatBufferBuilder& builder, const Node& node) {
  std::vector<std::uint8_t> bytes(node.field->layout.slot_bytes);
  write_inline(node, bytes.data());
  builder.Align(node.field->layout.slot_alignment);
  builder.PushBytes(bytes.data(), bytes.size());
  return builder.GetSize();
}

std::uint8_t tag_of(const Node& one_of) { return one_of.items.empty() ? 0 : one_of.items[0].field->layout.tag; }

uoffset_t write_list(FlatBufferBuilder& builder, const Node& list);

uoffset_t write_members(FlatBufferBuilder& builder, std::span<const Node> members) {
  std::vector<NestedField> fields;
  fields.reserve(members.size());
  for (const Node& member : members) fields.emplace_back(builder, member);
  const uoffset_t start = builder.StartTable();
  for (const NestedField& field : fields) field.add_to_table(builder);
  return builder.EndTable(start);
}

/// Writes what a table or a list only points at. Returns 0 if there is nothing.
uoffset_t write_apart(FlatBufferBuilder& builder, const Node& node) {
  switch (node.field->type) {
    case Scalar::text:
      return builder.CreateString(node.text).o;
    case Scalar::table:
      return write_members(builder, node.items);
    case Scalar::list:
      return write_list(builder, node);
    case Scalar::one_of:
      if (node.items.empty()) return 0;
      return is_inline(*node.items[0].field) ? push_inline(builder, node.items[0])
                                             : write_apart(builder, node.items[0]);
    case Scalar::optional:
      return node.items.empty() ? 0 : write_apart(builder, node.items[0]);
    default:
      return 0;
  }
}

uoffset_t write_list(FlatBufferBuilder& builder, const Node& list) {
  const FieldLayout& item = list.field->members[0].layout;
  if (is_inline(list.field->members[0])) {
    std::vector<std::uint8_t> bytes(list.items.size() * item.slot_bytes);
    for (std::size_t at = 0; at < list.items.size(); ++at) write_inline(list.items[at], &bytes[at * item.slot_bytes]);
    builder.Align(std::max<std::size_t>(item.slot_alignment, sizeof(uoffset_t)));
    builder.Pad((0 - bytes.size()) % sizeof(uoffset_t));
    if (!bytes.empty()) builder.PushBytes(bytes.data(), bytes.size());
    return builder.PushElement(static_cast<uoffset_t>(list.items.size()));
  }
  std::vector<flatbuffers::Offset<void>> offsets;
  offsets.reserve(list.items.size());
  for (const Node& each : list.items) {
    // A list has no way to leave an item out, so an empty union points at an empty table.
    const uoffset_t offset = write_apart(builder, each);
    offsets.emplace_back(offset != 0 ? offset : write_members(builder, {}));
  }
  return builder.CreateVector(offsets).o;
}

uoffset_t write_tags(FlatBufferBuilder& builder, const Node& list) {
  std::vector<std::uint8_t> tags(list.items.size());
  std::ranges::transform(list.items, tags.begin(), tag_of);
  return builder.CreateVector(tags).o;
}

}  // namespace

Node read_nested(const Field& field, Bytes buffer, LongLists long_lists, std::string& problem) {
  uoffset_t root = 0;
  std::memcpy(&root, buffer.data(), sizeof root);
  return NestedReader(buffer, long_lists, problem).read_field(field, root, 0);
}

NestedField::NestedField(FlatBufferBuilder& builder, const Node& node)
    : node_(&node),
      value_(write_apart(builder, node)),
      tags_(is_list_of_unions(*node.field) ? write_tags(builder, node) : 0) {}

void NestedField::add_to_table(FlatBufferBuilder& builder) const {
  const Field& field = *node_->field;
  const bool is_given_optional = field.type == Scalar::optional && !node_->items.empty();
  const Node& value = is_given_optional ? node_->items[0] : *node_;
  const bool is_default = !field.compound() && value.bits == field.layout.default_bits;
  if (is_inline(*value.field) && !is_default) builder.TrackField(field.layout.slot, push_inline(builder, value));
  builder.AddOffset(field.layout.slot, value_);
  builder.AddOffset(tag_slot(field), tags_);
  if (field.type == Scalar::one_of) builder.AddElement<std::uint8_t>(tag_slot(field), tag_of(value), 0);
}

}  // namespace tickflock::detail
