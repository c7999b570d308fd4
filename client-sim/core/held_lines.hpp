#pragma once

#include <cstdint>
#include <optional>
#include <tickflock/ecs/detail/bitset.hpp>
#include <vector>

#include "protocol/wire/line_format.hpp"

namespace tickflock::client {

/// The lines that a replica's entities follow, by row. It is empty unless the connection follows lines.
class HeldLines {
 public:
  /// Begins a connection, on which no row has lines yet. `schema` is null unless it follows lines.
  void restart(const Schema* schema, std::size_t row_count);
  /// A bit for each component that comes as lines.
  [[nodiscard]] std::uint64_t components() const { return components_; }
  [[nodiscard]] bool covers(const Type& type) const { return ((components_ >> type.layout.component) & 1U) != 0; }

  [[nodiscard]] bool is_moving(std::uint32_t row) const { return row < motions_.size() && motions_[row].pace != 0; }
  /// If the row has come to this tick along lines that moved: the tick that it came from. Its values lasted no longer.
  [[nodiscard]] std::optional<Tick> moved_from(std::uint32_t row, Tick tick) const {
    return row < motions_.size() && motions_[row].tick == tick ? motions_[row].moved_from : std::nullopt;
  }
  [[nodiscard]] const ecs::detail::Bitset& moving() const { return moving_; }

  /// For a row that has the component, and has been placed on this connection.
  [[nodiscard]] detail::Line& of(std::uint32_t row, const Type& type, const Field& field) {
    return lines_[(row * line_count_) + type.layout.first_line + field.layout.line];
  }
  [[nodiscard]] detail::Word word_at(std::uint32_t row, const Type& type, const Field& field, Tick tick) const {
    const detail::Line& line = lines_[(row * line_count_) + type.layout.first_line + field.layout.line];
    return detail::word_on(field, line, std::max(tick, line.start));
  }

  // Reading a block of this tick. `words` are the entity's, and hold the values that have just been read.

  /// Into `lines`, by their numbers in the schema.
  static void read_placed(protocol::BitReader& in, const Type& type, const detail::Word* words, Tick tick,
                          detail::Line* lines);
  void place(std::uint32_t row, std::uint64_t present, const detail::Line* lines);
  /// `rows` has the row in each seat. False if they make no sense.
  [[nodiscard]] bool read_changed(protocol::BitReader& in, const Type& type, protocol::Seats seats,
                                  const std::uint32_t* rows, const detail::Word* all_words, Tick tick);
  /// After its lines have changed.
  void measure(std::uint32_t row, std::uint64_t present);
  void remove(std::uint32_t row);

  /// The row is brought to this tick. Returns how many updates it has had in the ticks that it skips.
  std::uint64_t pass_to(std::uint32_t row, Tick tick);
  [[nodiscard]] bool has_reached(std::uint32_t row, Tick tick) const { return motions_[row].tick >= tick; }
  /// Moves an entity's words along its lines, and returns a bit for each component that has changed.
  std::uint64_t move(std::uint32_t row, std::uint64_t present, detail::Word* words, Tick tick);

 private:
  struct Motion {
    Tick tick = 0;
    unsigned pace = 0;
    std::optional<Tick> moved_from;
  };
  /// A field with a tolerance.
  struct Column {
    const Field* field;
    std::size_t word;
    std::uint64_t component_bit;
  };

  void grow(std::size_t row_count);

  std::uint64_t components_ = 0;
  std::size_t line_count_ = 0, word_count_ = 0;
  std::vector<Column> columns_;
  std::vector<detail::Line> lines_;
  std::vector<Motion> motions_;
  ecs::detail::Bitset moving_;
};

}  // namespace tickflock::client
