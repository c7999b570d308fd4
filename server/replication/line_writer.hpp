#pragma once

#include <span>

#include "protocol/wire/line_format.hpp"
#include "server/replication/rows.hpp"

namespace tickflock::replication {

/// Writes what a block says of one component's lines, as protocol/wire/line_format.hpp lays it out.
class LineWriter {
 public:
  LineWriter(const Rows& rows, const Chunk& chunk, const Type& type)
      : chunk_(chunk), type_(type), lines_(rows.lines->of(type)) {}

  void write_placed_slopes(protocol::BitWriter& out, std::uint32_t slot) const;
  /// Of one field with a tolerance, after their width.
  void write_words(protocol::BitWriter& out, Seats seats, const Field& field, unsigned width) const;
  /// `turns` has for each line how far its velocity can be from one that the client holds.
  void write_changed_slopes(protocol::BitWriter& out, Seats seats, std::span<const std::uint32_t> turns) const;

 private:
  void write_ages(protocol::BitWriter& out, Seats moving) const;

  const Chunk& chunk_;
  const Type& type_;
  const detail::ComponentLines& lines_;
};

}  // namespace tickflock::replication
