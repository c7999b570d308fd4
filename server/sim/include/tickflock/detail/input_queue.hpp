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
  enum class Kind : std::uint8_t { command, joined, left, sampled };

  /// A command's or an input's component as a verified table, or the account of a player who joined.
  struct Part {
    std::size_t type, offset, size;
  };
  struct Entry {
    Kind kind;
    Sender sender;
    std::size_t first_part, part_count;
    /// For a sampled input: the tick that its player was looking at.
    double seen;
  };

  void add(Kind kind, const Sender& sender, double seen = 0) {
    entries_.push_back({kind, sender, parts_.size(), 0, seen});
  }

  /// To the last entry.
  void add_part(std::size_t type, Bytes bytes) {
    bytes_.resize((bytes_.size() + 7) / 8 * 8);
    parts_.push_back({type, bytes_.size(), bytes.size()});
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    ++entries_.back().part_count;
  }

  void clear() {
    entries_.clear();
    parts_.clear();
    bytes_.clear();
  }

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::span<const Part> parts(const Entry& entry) const {
    return std::span(parts_).subspan(entry.first_part, entry.part_count);
  }
  [[nodiscard]] Bytes bytes(const Part& part) const { return Bytes(bytes_).subspan(part.offset, part.size); }

 private:
  std::vector<Entry> entries_;
  std::vector<Part> parts_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace tickflock::detail
