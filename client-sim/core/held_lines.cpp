#include "client-sim/core/held_lines.hpp"

#include <algorithm>
#include <array>

#include "protocol/wire/constants.hpp"

namespace tickflock::client {
namespace {

/// The line that is at this word in this tick.
detail::Line line_through(const Field& field, detail::Word word, Tick tick, std::uint32_t age, std::int32_t velocity) {
  return {tick - age, detail::stepped(field, word, -detail::steps_gone(field.layout.fraction_bits, velocity, age)),
          velocity};
}

}  // namespace

void HeldLines::restart(const Schema* schema, std::size_t row_count) {
  *this = {};
  if (schema == nullptr) return;
  components_ = schema->layout().lined;
  line_count_ = schema->layout().line_count;
  word_count_ = schema->layout().word_count;
  protocol::for_each_bit(components_, [&](std::uint32_t number) {
    const Type& type = detail::component_of(*schema, number);
    detail::for_each_lined(type, [&](const Field& field, std::size_t at) {
      columns_.push_back({&field, type.layout.first_word + at, std::uint64_t{1} << number});
    });
  });
  grow(row_count);
}

void HeldLines::grow(std::size_t row_count) {
  motions_.resize(row_count);
  lines_.resize(row_count * line_count_);
  moving_.grow(row_count);
}

void HeldLines::read_placed(protocol::BitReader& in, const Type& type, const detail::Word* words, Tick tick,
                            detail::Line* lines) {
  const bool moves = in.get(1) != 0;
  const auto age = static_cast<std::uint16_t>(moves ? in.get_varying() : 0);
  detail::for_each_lined(type, [&](const Field& field, std::size_t at) {
    const auto velocity = static_cast<std::int32_t>(moves ? protocol::unzigzag(in.get_varying()) : 0);
    lines[type.layout.first_line + field.layout.line] =
        line_through(field, words[type.layout.first_word + at], tick, age, velocity);
  });
}

void HeldLines::place(std::uint32_t row, std::uint64_t present, const detail::Line* lines) {
  if (row >= motions_.size()) grow(row + 1);
  for (std::size_t at = 0; at < line_count_; ++at) {
    if ((present & columns_[at].component_bit) != 0) lines_[(row * line_count_) + at] = lines[at];
  }
  measure(row, present);
}

bool HeldLines::read_changed(protocol::BitReader& in, const Type& type, protocol::Seats seats,
                             const std::uint32_t* rows, const detail::Word* all_words, Tick tick) {
  const protocol::Seats moving = protocol::get_seats(in, seats);
  const unsigned age_width =
      moving != 0 && in.get(1) != 0 ? static_cast<unsigned>(in.get(protocol::age_width_bits)) + 1 : 0;
  std::array<std::uint16_t, protocol::seats_per_chunk> ages{};
  protocol::for_each_bit(moving,
                         [&](std::uint32_t seat) { ages[seat] = static_cast<std::uint16_t>(in.get(age_width)); });
  detail::for_each_lined(type, [&](const Field& field, std::size_t at) {
    const auto width = static_cast<unsigned>(moving != 0 ? in.get(protocol::velocity_width_bits) : 0);
    protocol::for_each_bit(seats, [&](std::uint32_t seat) {
      detail::Line& line = of(rows[seat], type, field);
      const bool moves = (moving & protocol::seat_bit(seat)) != 0;
      detail::Word velocity = moves ? line.velocity : 0;
      if (moves && width != 0) velocity = protocol::nearest_with_low_bits(velocity, in.get(width), width);
      const detail::Word word = all_words[(rows[seat] * word_count_) + type.layout.first_word + at];
      line = line_through(field, word, tick, ages[seat], static_cast<std::int32_t>(velocity));
    });
  });
  return (moving & ~seats) == 0;
}

void HeldLines::measure(std::uint32_t row, std::uint64_t present) {
  unsigned pace = 0;
  for (std::size_t at = 0; at < line_count_; ++at) {
    if ((present & columns_[at].component_bit) != 0)
      pace += detail::pace_of(*columns_[at].field, lines_[(row * line_count_) + at].velocity);
  }
  motions_[row].pace = std::min(pace, detail::full_pace);
  pace != 0 ? moving_.set(row) : moving_.reset(row);
}

void HeldLines::remove(std::uint32_t row) {
  if (row >= motions_.size()) return;
  motions_[row] = {};
  moving_.reset(row);
}

std::uint64_t HeldLines::pass_to(std::uint32_t row, Tick tick) {
  if (row >= motions_.size()) grow(row + 1);
  Motion& motion = motions_[row];
  if (tick <= motion.tick) return 0;
  motion.moved_from = motion.pace != 0 ? std::optional(motion.tick) : std::nullopt;
  return (tick - std::exchange(motion.tick, tick) - 1) * motion.pace / detail::full_pace;
}

std::uint64_t HeldLines::move(std::uint32_t row, std::uint64_t present, detail::Word* words, Tick tick) {
  std::uint64_t changed = 0;
  const detail::Line* line = &lines_[row * line_count_];
  for (const Column& column : columns_) {
    const detail::Line& own = *line++;
    if ((present & column.component_bit) == 0) continue;
    const detail::Word word = detail::word_on(*column.field, own, tick);
    if (std::exchange(words[column.word], word) != word) changed |= column.component_bit;
  }
  return changed;
}

}  // namespace tickflock::client
