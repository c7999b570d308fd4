#include <tickflock/detail/packed.hpp>
#include <tickflock/detail/table.hpp>

#include "protocol/wire/bits.hpp"
#include "protocol/wire/value_tree.hpp"

namespace tickflock::detail {
namespace {

std::size_t fixed_bytes(const Field& field) { return (field.layout.max_bits + 7) / 8; }

/// One pass over a packed value. It makes no tree, since a component passes through it on each change.
class Recoder {
 public:
  Recoder(std::string_view bytes, Form from, Form to, const EntityMap& map)
      : in{bytes}, from_(from), to_(to), map_(map) {}

  /// `depth` is how many tables and structs it is inside.
  void copy(const Field& field, unsigned depth) {
    if (field.type < Scalar::text) {
      const std::uint64_t bits = in.get_scalar(field, from_);
      out.put_scalar(field, field.entity && map_ ? map_(bits) : bits, to_);
    } else if (field.type == Scalar::text) {
      const std::string_view text = in.get_text();
      was_cut = was_cut || text.size() > field.max_bytes;
      out.put_text(clip(text, field.max_bytes));
    } else if (has_items(field)) {
      copy_items(field, depth);
    } else if (field.type == Scalar::one_of) {
      copy_union(field, depth);
    } else {
      in.failed = in.failed || depth == max_stored_depth;
      if (field.members.empty()) out.put_count(in.get_count_up_to(0));
      for (const Field& member : field.members) {
        if (!in.failed) copy(member, depth + 1);
      }
    }
  }

  Unpacker in;
  Packer out;
  bool was_cut = false;

 private:
  static bool is_too_deep(const Field& field, unsigned depth) { return depth + field.layout.height > max_depth; }

  void leave_out(const Field& field, unsigned depth) {
    const std::size_t size = out.bytes.size();
    copy(field, depth);
    out.bytes.resize(size);
    was_cut = true;
  }

  void copy_items(const Field& field, unsigned depth) {
    const Field& item = field.members[0];
    const std::size_t count = in.get_item_count(field);
    std::size_t kept = count;
    if (field.type != Scalar::array) {
      kept = is_too_deep(item, depth) ? 0 : std::min(count, field.type == Scalar::list ? field.max_items : 1);
      out.put_count(kept);
    }
    for (std::size_t at = 0; at < count && !in.failed; ++at) at < kept ? copy(item, depth) : leave_out(item, depth);
  }

  void copy_union(const Field& field, unsigned depth) {
    const std::size_t choice = in.get_count_up_to(field.members.size());
    const bool is_kept = choice != 0 && !is_too_deep(field.members[choice - 1], depth);
    out.put_count(is_kept ? choice : 0);
    if (choice != 0) is_kept ? copy(field.members[choice - 1], depth) : leave_out(field.members[choice - 1], depth);
  }

  Form from_, to_;
  const EntityMap& map_;
};

}  // namespace

void Packer::put_scalar(const Field& field, std::uint64_t bits, Form form) {
  if (form == Form::exact) return put_raw(&bits, scalar_bytes(field.type));
  const Word word = word_of(field, {bits});
  if (field.layout.coding == Coding::fixed) return put_raw(&word, fixed_bytes(field));
  put_count(field.layout.coding == Coding::signed_varying ? protocol::zigzag(word) : static_cast<std::uint64_t>(word));
}

std::string_view Unpacker::take(std::uint64_t size) {
  failed = failed || size > rest.size();
  if (failed) return {};
  const std::string_view taken = rest.substr(0, static_cast<std::size_t>(size));
  rest.remove_prefix(taken.size());
  return taken;
}

std::uint64_t Unpacker::get_raw(std::size_t size) {
  std::uint64_t bits = 0;
  if (const std::string_view taken = take(size); !taken.empty()) std::memcpy(&bits, taken.data(), taken.size());
  return bits;
}

std::uint64_t Unpacker::get_count() {
  std::uint64_t count = 0;
  for (unsigned shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(rest.front());
    rest.remove_prefix(1);
    count |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return count;
  }
  failed = true;
  return 0;
}

std::size_t Unpacker::get_count_up_to(std::size_t most) {
  const std::uint64_t count = get_count();
  failed = failed || count > most;
  return failed ? 0 : static_cast<std::size_t>(count);
}

std::size_t Unpacker::get_item_count(const Field& field) {
  if (field.type == Scalar::array) return field.max_items;
  return get_count_up_to(field.type == Scalar::list ? rest.size() : 1);
}

std::uint64_t Unpacker::get_scalar(const Field& field, Form form) {
  if (form == Form::exact) return get_raw(scalar_bytes(field.type));
  if (field.layout.coding == Coding::fixed) return value_of(field, static_cast<Word>(get_raw(fixed_bytes(field)))).bits;
  const std::uint64_t count = get_count();
  const bool is_signed = field.layout.coding == Coding::signed_varying;
  return value_of(field, is_signed ? protocol::unzigzag(count) : static_cast<Word>(count)).bits;
}

Recoded recode(const Field& field, std::string_view bytes, Form from, Form to, const EntityMap& map) {
  Recoder recoder(bytes, from, to, map);
  recoder.out.bytes.reserve(std::min(bytes.size(), max_compound_bytes));
  recoder.copy(field, 0);
  const bool failed = recoder.in.failed || !recoder.in.rest.empty();
  const bool is_too_large = from == Form::exact && recoder.out.bytes.size() > max_compound_bytes;
  if (failed || is_too_large) return {packed_default(field, to), failed, true};
  return {std::move(recoder.out.bytes), false, recoder.was_cut};
}

std::string packed_default(const Field& field, Form form) { return write_tree(default_tree(field), form); }

}  // namespace tickflock::detail
