#include "server/host/storage/sight_format.hpp"

#include <algorithm>
#include <cstring>

namespace tickflock::storage {
namespace {

constexpr std::size_t player_overhead_bytes = 96;

bool is_ascending(std::span<const std::uint32_t> numbers) {
  return std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end();
}

detail::PlayerSight read_player_sight(const stored::PlayerSight& from) {
  detail::PlayerSight own{
      {from.groups()->begin(), from.groups()->end()}, std::nullopt, {from.follows()}, from.width(), from.height()};
  if (const stored::Area* view = from.view()) own.view = {view->min_x(), view->min_y(), view->max_x(), view->max_y()};
  require(is_ascending(own.groups) && own.groups.size() <= detail::Sight::max_groups_of_player,
          "a player's groups are out of order, or too many");
  const bool has_sound_view = own.view ? own.view->valid() || own.view == detail::no_view : !own.follows;
  require(has_sound_view && Rect::around(0, 0, own.width, own.height).valid(), "a player has an impossible view");
  return own;
}

}  // namespace

std::size_t stored_size(const detail::SightImage& sight) {
  std::size_t bytes = (sight.shown.size() * sizeof(stored::Shown)) + (sight.viewers.size() * sizeof(std::uint32_t));
  for (const auto& [player, own] : sight.players)
    bytes += player_overhead_bytes + (own.groups.size() * sizeof(GroupId));
  return bytes + player_overhead_bytes;
}

flatbuffers::Offset<stored::Sight> write_sight(flatbuffers::FlatBufferBuilder& builder,
                                               const detail::SightImage& sight) {
  if (sight.shown.empty() && sight.players.empty() && !sight.sets_views) return 0;
  std::vector<stored::Shown> shown;
  shown.reserve(sight.shown.size());
  for (const detail::SightImage::Shown& each : sight.shown) {
    const auto what = static_cast<std::uint16_t>(each.component ? 1 + *each.component : 0);
    shown.emplace_back(each.entity.value, each.groups, each.players, what, each.is_everyone);
  }
  std::vector<flatbuffers::Offset<stored::PlayerSight>> players;
  for (const auto& [player, own] : sight.players) {
    const Rect view = own.view.value_or(Rect());
    const stored::Area area(view.min_x, view.min_y, view.max_x, view.max_y);
    players.push_back(stored::CreatePlayerSightDirect(builder, player, &own.groups, own.view ? &area : nullptr,
                                                      own.follows.value, own.width, own.height));
  }
  return stored::CreateSightDirect(builder, &shown, &sight.viewers, &players, sight.sets_views);
}

detail::SightImage read_sight(const stored::Sight& sight, const Translation& translation) {
  detail::SightImage image{.sets_views = sight.sets_views()};
  const std::vector<std::uint32_t> viewers(sight.viewers()->begin(), sight.viewers()->end());
  std::span<const std::uint32_t> rest = viewers;
  for (std::size_t at = 0; at < sight.shown()->size(); ++at) {
    stored::Shown shown;  // copied, since FlatBuffers' verifier does not check that it is aligned
    std::memcpy(static_cast<void*>(&shown), sight.shown()->Data() + (at * sizeof shown), sizeof shown);
    const std::size_t count = std::size_t{shown.groups()} + shown.players();
    require(count <= std::min(rest.size(), Viewers::max_size), "something is shown to viewers that it does not have");
    const auto own = std::exchange(rest, rest.subspan(count)).first(count);
    require(is_ascending(own.first(shown.groups())) && is_ascending(own.last(shown.players())),
            "viewers are out of order");

    std::optional<std::size_t> component;
    if (shown.what() != 0) {
      const Type* type = translation.find(translation.stored_type(shown.what() - 1U, Role::component));
      if (type == nullptr || type->audience != Audience::chosen) continue;
      component = translation.own().index_of(*type);
    }
    image.shown.push_back({{shown.entity()}, component, shown.everyone(), shown.groups(), shown.players()});
    image.viewers.insert(image.viewers.end(), own.begin(), own.end());
  }
  for (const stored::PlayerSight* player : *sight.players())
    image.players.emplace_back(player->player(), read_player_sight(*player));
  return image;
}

}  // namespace tickflock::storage
