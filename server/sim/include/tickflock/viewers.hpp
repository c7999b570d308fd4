#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <tickflock/basics.hpp>
#include <vector>

namespace tickflock {

/// A set of players, such as a team. The game chooses its number.
using GroupId = std::uint32_t;

/// Those whom something is shown or sent to: everyone, or some groups and players. Join two with `|`.
class Viewers {
 public:
  /// How many groups and players one can name. More throw std::length_error.
  static constexpr std::size_t max_size = 65536;

  [[nodiscard]] static Viewers nobody() { return {}; }
  [[nodiscard]] static Viewers everyone();
  /// Whoever is in the group at the time. That may change after the entity is shown.
  [[nodiscard]] static Viewers group(GroupId group);
  [[nodiscard]] static Viewers player(PlayerId player);

  Viewers& operator|=(const Viewers& more);
  [[nodiscard]] friend Viewers operator|(Viewers some, const Viewers& more) { return some |= more; }
  friend auto operator<=>(const Viewers&, const Viewers&) = default;

  [[nodiscard]] bool is_everyone() const { return is_everyone_; }
  /// In ascending order. Both are empty if it is everyone.
  [[nodiscard]] std::span<const GroupId> groups() const { return groups_; }
  [[nodiscard]] std::span<const PlayerId> players() const { return players_; }

 private:
  bool is_everyone_ = false;
  std::vector<GroupId> groups_;
  std::vector<PlayerId> players_;
};

}  // namespace tickflock
