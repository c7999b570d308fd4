#include "server/replication/seating.hpp"

#include <algorithm>

#include "protocol/base/assert.hpp"
#include "server/replication/interest.hpp"

namespace tickflock::replication {
namespace {

using protocol::seat_bit;

constexpr std::uint32_t chunk_bits = detail::max_entity_bytes * 8;
constexpr std::uint32_t id_bits = 6 + 53;

void mark_open(Chunk& chunk) {
  if (std::exchange(chunk.open, true)) return;
  chunk.place_in_open = static_cast<std::uint32_t>(chunk.cell->open.size());
  chunk.cell->open.push_back(&chunk);
}

/// Takes a chunk out of one of its cell's lists, by moving the last one into its `place`.
void remove_from(std::vector<Chunk*>& list, const Chunk& chunk, std::uint32_t Chunk::* place) {
  TICKFLOCK_ASSERT(list[chunk.*place] == &chunk);
  list.back()->*place = chunk.*place;
  list[chunk.*place] = list.back();
  list.pop_back();
}

}  // namespace

void Seating::settle(std::uint32_t slot) {
  Row& row = rows_.rows[slot];
  const Word* words = rows_.words_of(slot);
  const bool reshaped = row.reshaped;
  row.unsettled = row.reshaped = row.jumped = false;
  if (row.present == 0) row.jumps = 0;
  Cell* cell = cell_for(row, words);
  const std::uint16_t bits = cell == nullptr ? 0 : measure(row, words, cell->owner == 0);
  Chunk* chunk = row.chunk;
  if (chunk != nullptr && chunk->cell == cell && !reshaped && chunk->bits - row.bits + bits <= chunk_bits) {
    chunk->bits = chunk->bits - row.bits + bits;
    row.bits = bits;
    return;
  }
  if (chunk != nullptr) vacate(row);
  row.bits = bits;
  if (cell != nullptr) place(row, chunk_with_room(*cell, bits));
}

Cell* Seating::cell_for(const Row& row, const Word* words) {
  if (row.present == 0 || row.restriction == Audience::server) return nullptr;
  if (row.restriction == Audience::owner || (row.present & rows_.public_components) == 0) {
    return row.owner == 0 ? nullptr : &grid_.hidden(row.owner);
  }
  const Type* position = schema_.position();
  if (position == nullptr || ((row.present >> position->layout.component) & 1U) == 0) return &grid_.nowhere();
  const Word x = words[position->layout.first_word];
  const Word y = words[position->layout.first_word + 1];
  const bool stays = row.chunk != nullptr && row.chunk->cell->place.in_world() && row.chunk->bounds.contains(x, y);
  return stays ? row.chunk->cell : &grid_.containing(x, y);
}

// Also makes symbols, which go to every client, so only of texts that every client may see.
std::uint16_t Seating::measure(const Row& row, const Word* words, bool is_public) {
  std::size_t bits = id_bits + schema_.layout().components.size();
  protocol::for_each_bit(row.present, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema_, number);
    for (std::size_t at = 0; at < type.fields.size(); ++at) {
      const Field& field = type.fields[at];
      bits += field.layout.max_bits;
      if (field.type != Scalar::text) continue;
      const Word word = words[type.layout.first_word + at];
      protocol::TextPool& texts = rows_.texts;
      const auto has_symbol = [&] { return texts.symbol(word) != protocol::TextPool::no_symbol; };
      if (field.symbol && is_public && type.audience == Audience::all && word != 0 && !has_symbol() &&
          texts.symbols().size() < protocol::max_symbols) {
        texts.add_symbol(word);
      }
      if (!field.symbol || !has_symbol()) bits += texts.text(word).size() * 8;
    }
  });
  // The largest entity leaves no room for its jumps, but a block has a few bytes to spare.
  return static_cast<std::uint16_t>(std::min<std::size_t>(bits + row.jumps, chunk_bits));
}

void Seating::vacate(Row& row) {
  Chunk& chunk = *std::exchange(row.chunk, nullptr);
  TICKFLOCK_ASSERT(chunk.slots[row.seat] == row.id.slot() && chunk.bits >= row.bits);
  log_.open_version(chunk);
  chunk.history.seats(chunk.version)[0] |= seat_bit(row.seat);
  chunk.occupied &= ~seat_bit(row.seat);
  chunk.with_secrets &= ~seat_bit(row.seat);
  chunk.bits -= row.bits;
  mark_open(chunk);
}

void Seating::place(Row& row, Chunk& chunk) {
  TICKFLOCK_ASSERT(row.chunk == nullptr && chunk.occupied != protocol::all_seats &&
                   chunk.bits + row.bits <= chunk_bits);
  log_.open_version(chunk);
  row.chunk = &chunk;
  row.seat = static_cast<std::uint8_t>(std::countr_one(chunk.occupied));
  chunk.history.seats(chunk.version)[0] |= seat_bit(row.seat);
  chunk.occupied |= seat_bit(row.seat);
  if ((row.present & ~rows_.public_components) != 0) chunk.with_secrets |= seat_bit(row.seat);
  chunk.slots[row.seat] = row.id.slot();
  chunk.bits += row.bits;
}

// The chunk last vacated is tried first, which tends to keep moving entities together and apart from still ones.
Chunk& Seating::chunk_with_room(Cell& cell, std::uint32_t bits) {
  for (; !cell.open.empty(); cell.open.pop_back()) {
    Chunk& chunk = *cell.open.back();
    if (chunk.occupied != protocol::all_seats && chunk.bits + bits <= chunk_bits) return chunk;
    chunk.open = false;
  }
  Chunk& chunk = chunks_.take(schema_, first_version_);
  chunk.cell = &cell;
  chunk.bounds = cell.bounds;
  chunk.place = cell.place;
  chunk.place_in_cell = static_cast<std::uint32_t>(cell.chunks.size());
  cell.chunks.push_back(&chunk);
  mark_open(chunk);
  grid_.for_each_interest(cell, [&](Interest& interest) { interest.subscribe(chunk); });
  return chunk;
}

void Seating::retire(Chunk& chunk) {
  TICKFLOCK_ASSERT(chunk.occupied == 0 && chunk.bits == 0);
  while (!chunk.subscribers.empty()) chunk.subscribers.back().interest->unsubscribe(chunk.subscribers.back().handle);
  Cell& cell = *chunk.cell;
  remove_from(cell.chunks, chunk, &Chunk::place_in_cell);
  if (std::exchange(chunk.open, false)) remove_from(cell.open, chunk, &Chunk::place_in_open);
  chunks_.give_back(chunk);
  grid_.tidy(cell);
}

}  // namespace tickflock::replication
