#include "server/replication/seating.hpp"

#include <algorithm>
#include <bit>

#include "protocol/base/assert.hpp"
#include "server/replication/interest.hpp"

namespace tickflock::replication {
namespace {

using protocol::seat_bit;

void mark_open(Chunk& chunk) {
  if (chunk.lone || std::exchange(chunk.open, true)) return;
  chunk.place_in_open = static_cast<std::uint32_t>(chunk.shelf->open.size());
  chunk.shelf->open.push_back(&chunk);
}

void mark_closed(Chunk& chunk) {
  if (!std::exchange(chunk.open, false)) return;
  std::vector<Chunk*>& open = chunk.shelf->open;
  TICKFLOCK_ASSERT(open[chunk.place_in_open] == &chunk);
  open.back()->place_in_open = chunk.place_in_open;
  open[chunk.place_in_open] = open.back();
  open.pop_back();
}

bool is_at(const Chunk& chunk, const Cell& cell, const detail::Gate& gate) {
  return chunk.cell == &cell && (chunk.gate == nullptr ? gate.is_open() : *chunk.gate == gate);
}

void add_to_cell(Chunk& chunk, Cell& cell, const detail::Gate& gate) {
  chunk.cell = &cell;
  chunk.bounds = cell.bounds;
  chunk.place = cell.place;
  chunk.place_in_cell = static_cast<std::uint32_t>(cell.chunks.size());
  cell.chunks.push_back(&chunk);
  chunk.gate = nullptr;
  chunk.shelf = &cell.shelf;
  if (!gate.is_open()) {
    auto& [own_gate, shelf] = *cell.gated_shelves.try_emplace(gate).first;
    chunk.gate = &own_gate;
    chunk.shelf = &shelf;
  }
  ++chunk.shelf->chunk_count;
}

void take_from_cell(Chunk& chunk) {
  Cell& cell = *chunk.cell;
  mark_closed(chunk);
  if (--chunk.shelf->chunk_count == 0 && chunk.gate != nullptr)
    cell.gated_shelves.erase(cell.gated_shelves.find(*chunk.gate));
  TICKFLOCK_ASSERT(cell.chunks[chunk.place_in_cell] == &chunk);
  cell.chunks[chunk.place_in_cell] = nullptr;
  if (++cell.gaps * 2 < cell.chunks.size()) return;
  std::erase(cell.chunks, nullptr);
  cell.gaps = 0;
  for (std::uint32_t at = 0; at < cell.chunks.size(); ++at) cell.chunks[at]->place_in_cell = at;
}

void set_secrets(Chunk& chunk, std::uint32_t seat, bool has_secrets) {
  const Seats before = chunk.with_secrets;
  chunk.with_secrets = has_secrets ? before | seat_bit(seat) : before & ~seat_bit(seat);
  chunk.to_review |= (before | chunk.with_secrets) & seat_bit(seat);
}

}  // namespace

bool Seating::settle(std::uint32_t slot, bool keeps_cell) {
  Row& row = rows_.rows[slot];
  const bool reshaped = row.reshaped;
  row.unsettled = row.reshaped = row.jumped = false;
  if (row.present == 0) row.jumps = 0;
  const std::optional<Gate> gate = detail::gate_of(schema_, rows_.exposure_of(row));
  if (!gate) {
    vacate(row);
    return false;
  }

  if (gate->is_open() && !rows_.sight->sets_views()) make_symbols(row);
  Cell& cell = cell_for(row, *gate, keeps_cell);
  Chunk* chunk = row.chunk;
  if (chunk != nullptr && chunk->lone) {
    const bool is_there = is_at(*chunk, cell, *gate);
    if (!is_there) move_lone_chunk(*chunk, cell, *gate);
    stay(row, reshaped);
    return is_there;
  }
  const std::optional<std::uint16_t> bits = row.lone ? std::nullopt : scales_.bits_of(row);
  if (bits && chunk != nullptr && is_at(*chunk, cell, *gate) && !reshaped &&
      chunk->bits - row.bits + *bits <= chunk_bits) {
    chunk->bits = chunk->bits - row.bits + *bits;
    row.bits = *bits & max_row_bits;
    stay(row, false);
    return true;
  }
  vacate(row);
  row.lone = !bits;
  row.bits = bits.value_or(0) & max_row_bits;
  place(row, bits ? chunk_with_room(cell, *gate, *bits) : make_chunk(cell, *gate, true));
  return false;
}

Cell& Seating::cell_for(const Row& row, const Gate& gate, bool keeps_cell) {
  if (gate.only != 0) return grid_.hidden(gate.only);
  const Type* position = schema_.position();
  if (position == nullptr || ((row.present >> position->layout.component) & 1U) == 0) return grid_.nowhere();
  const Word x = rows_.sent_word(row.id.slot(), *position, position->ground[0]);
  const Word y = rows_.sent_word(row.id.slot(), *position, position->ground[1]);
  const bool is_in_world = row.chunk != nullptr && row.chunk->cell->place.in_world();
  // For one that moves along a line, Courses has made use of the margin in choosing this tick.
  const bool may_use_margin = !(rows_.is_lined(*position) && rows_.lines->of(*position).is_moving(row.id.slot()));
  const bool stays = is_in_world && (keeps_cell || (may_use_margin && row.chunk->bounds.contains(x, y)));
  return stays ? *row.chunk->cell : grid_.containing(x, y);
}

// Symbols go to every client, so they are made only of texts that every client may see.
void Seating::make_symbols(const Row& row) {
  protocol::for_each_bit(row.present & rows_.public_components, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema_, number);
    const Word* word = rows_.words_of(row.id.slot()) + type.layout.first_word;
    for (const Field& field : type.fields) {
      const bool may_be_one = field.symbol && field.layout.coding == detail::Coding::text && *word != 0;
      if (may_be_one && !rows_.symbol_of(field, *word) && rows_.texts.symbols().size() < protocol::max_symbols)
        rows_.texts.add_symbol(*word);
      ++word;
    }
  });
}

void Seating::stay(const Row& row, bool is_placed_again) {
  Chunk& chunk = *row.chunk;
  set_secrets(chunk, row.seat, (row.present & ~rows_.public_components) != 0);
  if (is_placed_again || chunk.to_review != 0) log_.open_version(chunk);
  if (is_placed_again) chunk.history.seats(chunk.version)[0] |= seat_bit(row.seat);
}

void Seating::vacate(Row& row) {
  if (row.chunk == nullptr) return;
  Chunk& chunk = *std::exchange(row.chunk, nullptr);
  TICKFLOCK_ASSERT(chunk.slots[row.seat] == row.id.slot() && chunk.bits >= row.bits);
  log_.open_version(chunk);
  log_.forget_patches(row, row.present);
  chunk.history.seats(chunk.version)[0] |= seat_bit(row.seat);
  chunk.occupied &= ~seat_bit(row.seat);
  chunk.moving &= chunk.occupied;
  set_secrets(chunk, row.seat, false);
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
  set_secrets(chunk, row.seat, (row.present & ~rows_.public_components) != 0);
  chunk.slots[row.seat] = row.id.slot();
  chunk.bits += row.bits;
}

// The chunk last vacated is tried first, which tends to keep moving entities together and apart from still ones.
Chunk& Seating::chunk_with_room(Cell& cell, const Gate& gate, std::uint32_t bits) {
  std::vector<Chunk*>& open = (gate.is_open() ? cell.shelf : cell.gated_shelves[gate]).open;
  for (; !open.empty(); open.pop_back()) {
    Chunk& chunk = *open.back();
    if (chunk.occupied != protocol::all_seats && chunk.bits + bits <= chunk_bits) return chunk;
    chunk.open = false;
  }
  return make_chunk(cell, gate, false);
}

Chunk& Seating::make_chunk(Cell& cell, const Gate& gate, bool is_lone) {
  Chunk& chunk =
      chunks_.take(schema_, rows_.lined_components != 0, first_version_, static_cast<std::uint32_t>(chunks_.size()));
  chunk.lone = is_lone;
  chunk.serial = ++chunks_made_;
  chunk.changed_round = chunk.to_review = 0;
  add_to_cell(chunk, cell, gate);
  mark_open(chunk);
  grid_.for_each_interest(cell, [&](Interest& interest) { interest.subscribe(chunk); });
  return chunk;
}

void Seating::move_lone_chunk(Chunk& chunk, Cell& cell, const Gate& gate) {
  Cell& old_cell = *chunk.cell;
  take_from_cell(chunk);
  add_to_cell(chunk, cell, gate);
  grid_.tidy(old_cell);
  std::vector<const Interest*> had_it;
  for (const Chunk::Subscriber subscriber : std::vector(chunk.subscribers)) {
    had_it.push_back(subscriber.interest);
    subscriber.interest->follow_chunk(subscriber.handle);
  }
  std::ranges::sort(had_it);
  grid_.for_each_interest(cell, [&](Interest& interest) {
    if (!std::ranges::binary_search(had_it, &interest)) interest.subscribe(chunk);
  });
}

void Seating::retire(Chunk& chunk) {
  TICKFLOCK_ASSERT(chunk.occupied == 0 && chunk.bits == 0);
  while (!chunk.subscribers.empty()) chunk.subscribers.back().interest->unsubscribe(chunk.subscribers.back().handle);
  take_from_cell(chunk);
  chunks_.give_back(chunk);
  grid_.tidy(*chunk.cell);
}

}  // namespace tickflock::replication
