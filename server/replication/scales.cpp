#include "server/replication/scales.hpp"

#include "protocol/wire/line_format.hpp"

namespace tickflock::replication {
namespace {

constexpr std::size_t id_bits = 6 + 53;
/// For all the small secrets together.
constexpr std::size_t max_kept_bits = std::size_t{128} * 8;
/// An entity with more than this in its compounds is too costly to send again each time that it changes chunks.
constexpr std::size_t max_shared_patched_bytes = 256;

/// Room is kept whether or not the lines move, so that an entity never changes seats for beginning to. Beside a
/// tolerance a word can also be just beyond the range of 32 bits.
std::size_t slope_bits(const Rows& rows, const Type& type) {
  return rows.is_lined(type) ? protocol::max_slope_bits(type) + type.layout.line_count : 0;
}

}  // namespace

Scales::Scales(const Schema& schema, const Rows& rows) : schema_(schema), rows_(rows) {
  protocol::for_each_bit(schema.layout().secrets, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema, number);
    const std::size_t bits = detail::max_bits_of(type) + slope_bits(rows, type);
    if (chosen_bits_ + owners_bits_ + bits > max_kept_bits) {
      large_secrets_ |= std::uint64_t{1} << number;
    } else {
      (type.audience == Audience::owner ? owners_bits_ : chosen_bits_) += bits;
    }
  });
}

std::optional<std::uint16_t> Scales::bits_of(const Row& row) const {
  const bool is_plainly_unowned =
      row.owner == 0 && schema_.owner() != nullptr && schema_.owner()->audience == Audience::all;
  std::size_t bits =
      id_bits + schema_.layout().components.size() + chosen_bits_ + (is_plainly_unowned ? 0 : owners_bits_);
  std::size_t patched_bytes = 0;
  protocol::for_each_bit(row.present & rows_.public_components, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema_, number);
    const Word* word = rows_.words_of(row.id.slot()) + type.layout.first_word;
    bits += slope_bits(rows_, type);
    for (const Field& field : type.fields) {
      const bool is_written_out = detail::has_bytes(field) && !rows_.symbol_of(field, *word);
      const std::size_t bytes = is_written_out ? rows_.texts.text(*word).size() : 0;
      bits += field.layout.max_bits + (bytes * 8);
      if (field.layout.coding == detail::Coding::patched) patched_bytes += bytes;
      ++word;
    }
  });
  if ((row.present & large_secrets_) != 0 || bits > chunk_bits || patched_bytes > max_shared_patched_bytes)
    return std::nullopt;
  // The largest entity leaves no room for its jumps, but a block has a few bytes to spare.
  return static_cast<std::uint16_t>(std::min<std::size_t>(bits + row.jumps, chunk_bits));
}

}  // namespace tickflock::replication
