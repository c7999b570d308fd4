#include "server/replication/line_writer.hpp"

#include <bit>

namespace tickflock::replication {

void LineWriter::write_placed_slopes(protocol::BitWriter& out, std::uint32_t slot) const {
  out.put(lines_.is_moving(slot) ? 1 : 0, 1);
  if (!lines_.is_moving(slot)) return;
  out.put_varying(lines_.age(slot));
  detail::for_each_lined(type_, [&](const Field& field, std::size_t /*at*/) {
    out.put_varying(protocol::zigzag(lines_.velocity(slot, field)));
  });
}

void LineWriter::write_words(protocol::BitWriter& out, Seats seats, const Field& field, unsigned width) const {
  protocol::BitWriter local = out;  // kept in registers: a store of bytes could otherwise change `out`
  protocol::for_each_bit(seats, [&](std::uint32_t seat) {
    const Word word = lines_.word(chunk_.slots[seat], field);
    if (width == protocol::whole_width) {
      protocol::put_word(local, field.layout, word);
    } else {
      local.put(protocol::low_bits(static_cast<std::uint64_t>(word), width), width);
    }
  });
  out = local;
}

void LineWriter::write_changed_slopes(protocol::BitWriter& out, Seats seats,
                                      std::span<const std::uint32_t> turns) const {
  Seats moving = 0;
  protocol::for_each_bit(seats, [&](std::uint32_t seat) {
    if (lines_.is_moving(chunk_.slots[seat])) moving |= protocol::seat_bit(seat);
  });
  protocol::put_seats(out, moving, seats);
  if (moving == 0) return;
  write_ages(out, moving);
  detail::for_each_lined(type_, [&](const Field& field, std::size_t /*at*/) {
    // The turns are those of all seats, so for a secret they would tell of other entities.
    const std::uint32_t turn = type_.audience == Audience::all ? turns[field.layout.line] : History::max_travel;
    unsigned width = turn == 0 ? 0 : static_cast<unsigned>(std::bit_width(turn)) + 1;
    if (turn >= History::max_travel) width = protocol::widest_velocity;
    out.put(width, protocol::velocity_width_bits);
    protocol::for_each_bit(moving, [&](std::uint32_t seat) {
      out.put(protocol::low_bits(static_cast<std::uint64_t>(lines_.velocity(chunk_.slots[seat], field)), width), width);
    });
  });
}

void LineWriter::write_ages(protocol::BitWriter& out, Seats moving) const {
  std::uint32_t all_ages = 0;
  protocol::for_each_bit(moving, [&](std::uint32_t seat) { all_ages |= lines_.age(chunk_.slots[seat]); });
  out.put(all_ages != 0 ? 1 : 0, 1);
  if (all_ages == 0) return;
  const auto width = static_cast<unsigned>(std::bit_width(all_ages));
  out.put(width - 1, protocol::age_width_bits);
  protocol::for_each_bit(moving, [&](std::uint32_t seat) { out.put(lines_.age(chunk_.slots[seat]), width); });
}

}  // namespace tickflock::replication
