#include <algorithm>
#include <stdexcept>
#include <string>
#include <tickflock/viewers.hpp>

namespace tickflock {
namespace {

// Games add one at a time, and mostly in order, so this costs less than a merge.
void add_all(std::vector<std::uint32_t>& to, const std::vector<std::uint32_t>& numbers) {
  for (const std::uint32_t number : numbers) {
    const auto place = std::ranges::lower_bound(to, number);
    if (place == to.end() || *place != number) to.insert(place, number);
  }
}

}  // namespace

Viewers Viewers::everyone() {
  Viewers all;
  all.is_everyone_ = true;
  return all;
}

Viewers Viewers::group(GroupId group) {
  Viewers members;
  members.groups_ = {group};
  return members;
}

Viewers Viewers::player(PlayerId player) {
  Viewers one;
  one.players_ = {player};
  return one;
}

Viewers& Viewers::operator|=(const Viewers& more) {
  if (is_everyone_ || more.is_everyone_) return *this = everyone();
  add_all(groups_, more.groups_);
  add_all(players_, more.players_);
  if (groups_.size() + players_.size() > max_size)
    throw std::length_error("Viewers can name " + std::to_string(max_size) + " groups and players; use larger groups");
  return *this;
}

}  // namespace tickflock
