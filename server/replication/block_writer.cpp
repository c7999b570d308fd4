#include "server/replication/block_writer.hpp"

#include <algorithm>

#include "protocol/base/assert.hpp"
#include "server/replication/line_writer.hpp"

namespace tickflock::replication {
namespace {

using protocol::BitWriter;
using protocol::for_each_bit;

/// More than the longest delta of a chunk that is shared: every entity whole, and a set and widths for every component.
constexpr std::size_t scratch_bytes = 4096;
/// More than any field takes besides its bytes.
constexpr std::size_t field_overhead_bytes = 16;

void note_bits(const BlockWriter::Request& request, std::size_t component, std::size_t bits) {
  if (!request.component_bits.empty()) request.component_bits[component] += static_cast<std::uint32_t>(bits);
}

}  // namespace

std::size_t BlockWriter::room_for(const Chunk& chunk) const {
  if (!chunk.lone) return scratch_bytes;
  std::size_t bytes = scratch_bytes;
  for_each_bit(rows_.rows[chunk.slots[0]].present, [&](std::uint32_t number) {
    const Type& type = detail::component_of(schema_, number);
    const Word* word = rows_.words_of(chunk.slots[0]) + type.layout.first_word;
    for (const Field& field : type.fields) {
      bytes += (field_overhead_bytes * (field.tolerance != 0 ? 2 : 1)) +
               (detail::has_bytes(field) ? 2 * rows_.texts.text(*word).size() : 0);
      ++word;
    }
  });
  return bytes;
}

std::size_t BlockWriter::write(const Request& request, std::uint8_t* to) {
  if (request.age == 0) return write_full(request, to);
  if (request.age < history_depth_) {
    const std::size_t size = write_delta(request, to);
    if (size <= max_block_bytes) return size;
    std::ranges::fill(request.component_bits, 0);
  }
  return request.chunk.lone ? write_placed_again(request, to) : write_full(request, to);
}

std::size_t BlockWriter::write_full(const Request& request, std::uint8_t* to) const {
  BitWriter out(to);
  out.put(1, 1);
  write_placed(out, request, request.chunk.occupied, false);
  TICKFLOCK_ASSERT(request.chunk.lone || out.bytes() <= max_block_bytes);
  return out.bytes();
}

// A lone chunk has only ever had the one entity. So however far behind the client is, it has that to patch.
std::size_t BlockWriter::write_placed_again(const Request& request, std::uint8_t* to) const {
  BitWriter out(to);
  out.put(1, 1);
  write_placed(out, request, request.chunk.occupied, true);
  return out.bytes();
}

inline void BlockWriter::sum_history(Chunk& chunk, std::uint32_t age) {
  std::ranges::copy(chunk.history.seats(chunk.version), seats_.begin());
  std::ranges::copy(chunk.history.travel(chunk.version), travel_.begin());
  for (std::uint32_t back = 1; back < age; ++back) {
    const auto seats = chunk.history.seats(chunk.version - back);
    const auto travel = chunk.history.travel(chunk.version - back);
    for (std::size_t at = 0; at < seats.size(); ++at) seats_[at] |= seats[at];
    for (std::size_t at = 0; at < travel.size(); ++at) travel_[at] += travel[at];
  }
  if (rows_.lined_components != 0) add_drift(chunk, age);
}

// The client may hold a line from before any of these turns, and that has gone on parting from the new one ever since.
void BlockWriter::add_drift(Chunk& chunk, std::uint32_t age) {
  constexpr std::uint64_t rounding_steps = 2;
  for (std::uint32_t back = 0; back < age; ++back) {
    const Tick ticks = std::min<Tick>(rows_.lines->now() - chunk.history.seats(chunk.version - back).back(), ~0U);
    const auto turns = chunk.history.travel(chunk.version - back).subspan(rows_.stride);
    for_each_bit(ticks != 0 ? rows_.lined_components : 0, [&](std::uint32_t number) {
      const Type& type = detail::component_of(schema_, number);
      detail::for_each_lined(type, [&](const Field& field, std::size_t at) {
        const std::uint16_t turn = turns[type.layout.first_line + field.layout.line];
        if (turn == 0) return;
        const std::uint64_t drift = ((turn * ticks) >> field.layout.fraction_bits) + rounding_steps;
        const bool is_unbounded = turn == History::max_travel || drift > History::max_travel;
        travel_[type.layout.first_word + at] += is_unbounded ? History::max_travel : static_cast<std::uint32_t>(drift);
      });
    });
  }
}

inline Seats BlockWriter::seats_shown(const Request& request, std::size_t component) const {
  if (((rows_.public_components >> component) & 1U) != 0) return protocol::all_seats;
  const int place = std::popcount(protocol::low_bits(schema_.layout().secrets, static_cast<unsigned>(component)));
  return request.secrets != nullptr ? request.secrets->shown[static_cast<std::size_t>(place)] : 0;
}

std::size_t BlockWriter::write_delta(const Request& request, std::uint8_t* to) {
  const Chunk& chunk = request.chunk;
  sum_history(request.chunk, request.age);
  BitWriter out(to);
  const Seats reseated = seats_[0] | (request.secrets != nullptr ? request.secrets->changed_seats : 0);
  const Seats staying = chunk.occupied & ~reseated;
  Seats mentioned = reseated;
  out.put(0, 1);
  put_seats(out, reseated & ~chunk.occupied, protocol::all_seats);
  write_placed(out, request, reseated & chunk.occupied, chunk.lone);
  for (std::size_t number = 0; number < schema_.layout().components.size(); ++number) {
    const Seats changed = seats_[1 + number] & staying & seats_shown(request, number);
    const std::size_t start = out.bits();
    put_seats(out, changed, staying);
    if (changed == 0) continue;
    mentioned |= changed;
    const Type& type = detail::component_of(schema_, number);
    for (std::size_t at = 0, count = type.fields.size(); at < count; ++at)
      write_changed(out, request, changed, type, at);
    if (rows_.is_lined(type)) {
      LineWriter(rows_, chunk, type)
          .write_changed_slopes(out, changed, std::span(travel_).subspan(rows_.stride + type.layout.first_line));
    }
    note_bits(request, number, out.bits() - start);
  }
  return mentioned == 0 ? 0 : out.bytes();
}

[[gnu::always_inline]] inline void BlockWriter::write_value(BitWriter& out, const Request& request, const Field& field,
                                                            PatchLog::Key key, bool is_held) const {
  if (detail::has_bytes(field)) return write_bytes(out, request, field, key, is_held);
  put_word(out, field.layout, rows_.words_of(key.slot)[key.word]);
}

void BlockWriter::write_placed(BitWriter& out, const Request& request, Seats placed, bool is_held) const {
  put_seats(out, placed, protocol::all_seats);
  const std::uint64_t newly_shown = request.secrets != nullptr ? request.secrets->changed_components : 0;
  for_each_bit(placed, [&](std::uint32_t seat) {
    const std::uint32_t slot = request.chunk.slots[seat];
    const Row& row = rows_.rows[slot];
    std::uint64_t shown = row.present & rows_.public_components;
    for_each_bit(row.present & ~shown,
                 [&](std::uint32_t number) { shown |= ((seats_shown(request, number) >> seat) & 1U) << number; });
    protocol::put_id(out, row.id.value, row.jumps);
    out.put_wide(shown, static_cast<unsigned>(schema_.layout().components.size()));
    for_each_bit(shown, [&](std::uint32_t number) {
      const Type& type = detail::component_of(schema_, number);
      std::size_t word = type.layout.first_word;
      const bool is_lined = rows_.is_lined(type);
      const std::size_t start = out.bits();
      for (const Field& field : type.fields) {
        if (is_lined && field.tolerance != 0) {
          put_word(out, field.layout, rows_.lines->of(type).word(slot, field));
        } else {
          write_value(out, request, field, {slot, word}, is_held && ((newly_shown >> number) & 1U) == 0);
        }
        ++word;
      }
      if (is_lined) LineWriter(rows_, request.chunk, type).write_placed_slopes(out, slot);
      note_bits(request, number, out.bits() - start);
    });
  });
}

void BlockWriter::write_changed(BitWriter& out, const Request& request, Seats seats, const Type& type,
                                std::size_t at) const {
  const Chunk& chunk = request.chunk;
  const Field& field = type.fields[at];
  const std::size_t word = type.layout.first_word + at;
  // Travel is over all seats, so for a secret it would tell of other entities' values.
  const std::uint64_t travel = type.audience == Audience::all ? travel_[word] : ~0U;
  const Word* column = rows_.words.data() + word;
  const std::size_t stride = rows_.stride;
  const bool varying = protocol::is_varying(field.layout.coding);
  const unsigned width = varying || travel == 0 ? protocol::width_for(travel) : protocol::whole_width;
  out.put(varying ? width : width & 1U, varying ? 4 : 1);
  if (width == 0) return;
  if (rows_.is_lined(type) && field.tolerance != 0) {
    LineWriter(rows_, chunk, type).write_words(out, seats, field, width);
  } else if (width == protocol::whole_width) {
    for_each_bit(seats, [&](std::uint32_t seat) { write_value(out, request, field, {chunk.slots[seat], word}, true); });
  } else {
    BitWriter local = out;  // kept in registers: a store of bytes could otherwise change `out`
    const std::uint64_t mask = protocol::low_bits(~0ULL, width);
    for_each_bit(seats, [&](std::uint32_t seat) {
      local.put(static_cast<std::uint64_t>(column[chunk.slots[seat] * stride]) & mask, width);
    });
    out = local;
  }
}

void BlockWriter::write_bytes(BitWriter& out, const Request& request, const Field& field, PatchLog::Key key,
                              bool is_held) const {
  const Word word = rows_.words_of(key.slot)[key.word];
  if (const std::optional<std::uint32_t> symbol = rows_.symbol_of(field, word)) {
    out.put(1, 1);
    return out.put_varying(*symbol);
  }
  const bool is_patched = field.layout.coding == detail::Coding::patched;
  if (is_patched && is_held && write_patches(out, request, key)) return;
  const std::string_view bytes = rows_.texts.text(word);
  out.put(0, 1);
  out.put_varying(bytes.size());
  out.put_bytes(bytes);
}

// Writes nothing unless the patches reach back to the client's baseline.
bool BlockWriter::write_patches(BitWriter& out, const Request& request, PatchLog::Key key) const {
  const auto is_after_baseline = [&](std::uint32_t version) { return request.chunk.version - version < request.age; };
  std::span<const PatchLog::Patch> patches;
  if (const PatchLog::Trail* trail = rows_.patches.find(key)) {
    if (is_after_baseline(trail->since)) return false;
    const auto newest_held = std::ranges::find_if_not(trail->patches.rbegin(), trail->patches.rend(), is_after_baseline,
                                                      &PatchLog::Patch::version);
    patches = {newest_held.base(), trail->patches.end()};
  }
  out.put(1, 1);
  out.put_varying(patches.size());
  for (const PatchLog::Patch& patch : patches) {
    out.put_varying(request.round - patch.round);
    out.put_varying(patch.bytes.size());
    out.put_bytes(patch.bytes);
  }
  return true;
}

}  // namespace tickflock::replication
