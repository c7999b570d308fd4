#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tickflock/input.hpp>
#include <vector>

namespace tickflock::detail {

/// What a room received for its next tick, in order of arrival. It reuses its memory.
class InputQueue {
 public:
  /// An edit is the operator's. It alone becomes no Input entity.
  enum class Kind : std::uint8_t { command, joined, left, sampled, dropped, resumed, round_trip, job_ended, edit };

  /// The type of a part that is no table.
  static constexpr std::size_t text = 0xFFFF;

  /// One of the game's components as a verified table, or a text. The first part of a join is its account, whatever its
  /// type, and the texts after that are its claims' names and values. A job's text is its error.
  struct Part {
    std::size_t type, offset, size;
  };
  struct Entry {
    Kind kind;
    Sender sender;
    std::size_t first_part, part_count;
    /// For a sampled input: the tick that its player was looking at.
    double seen;
    /// A join's party, a round trip in milliseconds, a job's id, or that of an edited entity.
    std::uint64_t number = 0;
    /// 1 for the join of a spectator, and for an edit that destroys; or a job's outcome.
    std::uint8_t code = 0;
  };

  Entry& add(Kind kind, const Sender& sender, double seen = 0);

  /// To the last entry.
  void add_part(std::size_t type, Bytes bytes);

  void add_text(std::string_view value, std::size_t type = text) {
    add_part(type, {reinterpret_cast<const std::uint8_t*>(value.data()), value.size()});
  }

  void clear();

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::span<const Part> parts(const Entry& entry) const {
    return std::span(parts_).subspan(entry.first_part, entry.part_count);
  }
  [[nodiscard]] Bytes bytes(const Part& part) const { return Bytes(bytes_).subspan(part.offset, part.size); }

  [[nodiscard]] PlayerJoined joined(const Entry& entry) const;
  [[nodiscard]] JobEnded job_ended(const Entry& entry) const;

 private:
  std::vector<Entry> entries_;
  std::vector<Part> parts_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace tickflock::detail
