#include "server/replication/encoder.hpp"

#include <algorithm>

#include "protocol/base/assert.hpp"

namespace tickflock::replication {
namespace {

using protocol::BitWriter;
using protocol::for_each_bit;

/// More than the longest delta: every entity whole, and a set and widths for every component.
constexpr std::size_t scratch_bytes = 4096;

}  // namespace

Bytes Encoder::encode(Chunk& chunk, std::uint32_t age, PlayerId player) {
  if (chunk.encoded_tick != tick_) {
    chunk.encoded_tick = tick_;
    chunk.encoded_ages = 0;
  }
  Seats own = 0;
  for_each_bit(chunk.with_secrets, [&](std::uint32_t seat) {
    if (rows_.rows[chunk.slots[seat]].owner == player) own |= protocol::seat_bit(seat);
  });
  if (own == 0 && ((chunk.encoded_ages >> age) & 1U) != 0) return bytes(chunk.encoded[age]);

  if (arena_.size() < used_ + scratch_bytes) arena_.resize((used_ + scratch_bytes) * 2);
  std::size_t size = age == 0 ? write_full(chunk, own) : write_delta(chunk, age, own);
  if (size > max_block_bytes) size = write_full(chunk, own);
  TICKFLOCK_ASSERT(size <= max_block_bytes);
  ++blocks_encoded_;
  const Chunk::Encoded block{static_cast<std::uint32_t>(used_), static_cast<std::uint32_t>(size)};
  if (own == 0) {
    used_ += size;
    chunk.encoded[age] = block;
    chunk.encoded_ages |= std::uint64_t{1} << age;
  }
  return bytes(block);
}

std::size_t Encoder::write_full(const Chunk& chunk, Seats own) {
  BitWriter out(&arena_[used_]);
  out.put(1, 1);
  write_placed(out, chunk, chunk.occupied, own);
  return out.bytes();
}

std::size_t Encoder::write_delta(Chunk& chunk, std::uint32_t age, Seats own) {
  const std::size_t components = schema_.layout().components.size();
  std::ranges::copy(chunk.history.seats(chunk.version), seats_.begin());
  std::ranges::copy(chunk.history.travel(chunk.version), travel_.begin());
  for (std::uint32_t back = 1; back < age; ++back) {
    const auto seats = chunk.history.seats(chunk.version - back);
    const auto travel = chunk.history.travel(chunk.version - back);
    for (std::size_t at = 0; at < seats.size(); ++at) seats_[at] |= seats[at];
    for (std::size_t at = 0; at < travel.size(); ++at) travel_[at] += travel[at];
  }

  BitWriter out(&arena_[used_]);
  const Seats reseated = seats_[0];
  const Seats staying = chunk.occupied & ~reseated;
  Seats mentioned = reseated;
  out.put(0, 1);
  put_seats(out, reseated & ~chunk.occupied, protocol::all_seats);
  write_placed(out, chunk, reseated & chunk.occupied, own);
  for (std::size_t number = 0; number < components; ++number) {
    const bool is_public = ((rows_.public_components >> number) & 1U) != 0;
    const Seats changed = seats_[1 + number] & staying & (is_public ? protocol::all_seats : own);
    put_seats(out, changed, staying);
    if (changed == 0) continue;
    mentioned |= changed;
    const Type& type = detail::component_of(schema_, number);
    std::size_t word = type.layout.first_word;
    for (const Field& field : type.fields) {
      // Travel is over all seats, so for a secret it would tell of other players' values.
      write_changed(out, chunk, changed, field, word, is_public ? travel_[word] : ~0U);
      ++word;
    }
  }
  return mentioned == 0 ? 0 : out.bytes();
}

void Encoder::write_placed(BitWriter& out, const Chunk& chunk, Seats placed, Seats own) const {
  put_seats(out, placed, protocol::all_seats);
  for_each_bit(placed, [&](std::uint32_t seat) {
    const Row& row = rows_.rows[chunk.slots[seat]];
    const Word* words = rows_.words_of(chunk.slots[seat]);
    const std::uint64_t shown =
        (own & protocol::seat_bit(seat)) != 0 ? row.present : row.present & rows_.public_components;
    protocol::put_id(out, row.id.value, row.jumps);
    out.put_wide(shown, static_cast<unsigned>(schema_.layout().components.size()));
    for_each_bit(shown, [&](std::uint32_t number) {
      const Type& type = detail::component_of(schema_, number);
      for (std::size_t at = 0; at < type.fields.size(); ++at)
        write_whole(out, type.fields[at], words[type.layout.first_word + at]);
    });
  });
}

void Encoder::write_changed(BitWriter& out, const Chunk& chunk, Seats seats, const Field& field, std::size_t word,
                            std::uint64_t travel) const {
  const Word* column = rows_.words.data() + word;
  const std::size_t stride = rows_.stride;
  const bool varying = protocol::is_varying(field.layout.coding);
  const unsigned width = varying || travel == 0 ? protocol::width_for(travel) : protocol::whole_width;
  out.put(varying ? width : width & 1U, varying ? 4 : 1);
  if (width == protocol::whole_width) {
    for_each_bit(seats, [&](std::uint32_t seat) { write_whole(out, field, column[chunk.slots[seat] * stride]); });
  } else if (width != 0) {
    BitWriter local = out;  // kept in registers: a store of bytes could otherwise change `out`
    const std::uint64_t mask = protocol::low_bits(~0ULL, width);
    for_each_bit(seats, [&](std::uint32_t seat) {
      local.put(static_cast<std::uint64_t>(column[chunk.slots[seat] * stride]) & mask, width);
    });
    out = local;
  }
}

void Encoder::write_whole(BitWriter& out, const Field& field, Word word) const {
  if (field.type != Scalar::text) {
    put_word(out, field.layout, word);
    return;
  }
  const std::uint32_t symbol = field.symbol ? rows_.texts.symbol(word) : protocol::TextPool::no_symbol;
  const std::string_view text = rows_.texts.text(word);
  const bool is_symbol = symbol != protocol::TextPool::no_symbol;
  out.put(is_symbol ? 1 : 0, 1);
  out.put_varying(is_symbol ? symbol : text.size());
  if (is_symbol) return;
  for (const char byte : text) out.put(static_cast<std::uint8_t>(byte), 8);
}

}  // namespace tickflock::replication
