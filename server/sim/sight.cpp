#include <algorithm>
#include <stdexcept>
#include <string>
#include <tickflock/detail/sight.hpp>

namespace tickflock::detail {
namespace {

void add_shown(ecs::EntityId id, const EntitySight& own, SightImage& image) {
  const auto add = [&](std::optional<std::size_t> component, const Viewers& viewers) {
    image.shown.push_back({id, component, viewers.is_everyone(), static_cast<std::uint32_t>(viewers.groups().size()),
                           static_cast<std::uint32_t>(viewers.players().size())});
    image.viewers.insert(image.viewers.end(), viewers.groups().begin(), viewers.groups().end());
    image.viewers.insert(image.viewers.end(), viewers.players().begin(), viewers.players().end());
  };
  if (!own.viewers.is_everyone()) add(std::nullopt, own.viewers);
  for (const auto& [component, viewers] : own.components) add(component, viewers);
}

}  // namespace

bool Viewer::is_among(const Viewers& viewers) const {
  if (viewers.is_everyone() || std::ranges::binary_search(viewers.players(), player)) return true;
  if (is_onlooker) return viewers != Viewers::nobody();
  return std::ranges::any_of(groups,
                             [&](GroupId group) { return std::ranges::binary_search(viewers.groups(), group); });
}

bool Sight::show(ecs::EntityId id, const Viewers& viewers) {
  const auto known = entities_.find(id);
  if (known == entities_.end() ? viewers.is_everyone() : known->second.viewers == viewers) return false;
  EntitySight& own = entities_[id];
  own.viewers = viewers;
  mark(id);
  if (viewers.is_everyone() && own.components.empty()) forget(id);
  return true;
}

bool Sight::show(ecs::EntityId id, std::size_t component, const Viewers& viewers) {
  auto& components = entities_[id].components;
  auto own = std::ranges::find_if(components, [&](const auto& each) { return each.first == component; });
  if (own == components.end()) {
    own = components.emplace(own, component, Viewers::nobody());
    mark(id);
  }
  if (own->second == viewers) return false;
  own->second = viewers;
  mark(id);
  return true;
}

bool Sight::set_membership(PlayerId player, GroupId group, bool is_member) {
  if (std::ranges::binary_search(viewer(player).groups, group) == is_member) return false;
  std::vector<GroupId>& groups = players_[player].groups;
  if (is_member && groups.size() == max_groups_of_player) {
    throw std::length_error("cannot add player " + std::to_string(player) + " to a group: they are in " +
                            std::to_string(max_groups_of_player) + " already");
  }
  const auto place = std::ranges::lower_bound(groups, group);
  is_member ? groups.insert(place, group) : groups.erase(place);
  mark(player);
  return true;
}

void Sight::set_view(PlayerId player, const std::optional<Rect>& view) {
  if (view && !view->valid()) {
    throw std::invalid_argument("cannot set the view of player " + std::to_string(player) +
                                ": it must be finite, with min no more than max");
  }
  if (!view && !players_.contains(player)) return;
  PlayerSight& own = players_[player];
  own = {std::move(own.groups), view};
  sets_views_ = sets_views_ || view;
  mark(player);
}

void Sight::attach_view(PlayerId player, ecs::EntityId id, float width, float height) {
  if (!Rect::around(0, 0, width, height).valid()) {
    throw std::invalid_argument("cannot attach the view of player " + std::to_string(player) +
                                ": its width and height must be finite, and not negative");
  }
  PlayerSight& own = players_[player];
  own = {std::move(own.groups), own.view.value_or(no_view), id, width, height};
  sets_views_ = true;
  mark(player);
}

void Sight::mark(ecs::EntityId id) {
  if (marks_) marks_->entities.insert(id);
}

void Sight::mark(PlayerId player) {
  if (marks_) marks_->players.insert(player);
}

void Sight::forget(ecs::EntityId id) {
  if (entities_.erase(id) != 0) mark(id);
}

void Sight::forget(PlayerId player) {
  if (players_.erase(player) != 0) mark(player);
}

void Sight::forget_unless(const std::function<bool(ecs::EntityId)>& is_alive) {
  for (auto next = entities_.begin(); next != entities_.end();) {
    const ecs::EntityId id = (next++)->first;
    if (!is_alive(id)) forget(id);
  }
}

const EntitySight* Sight::find(ecs::EntityId id) const {
  const auto found = entities_.find(id);
  return found != entities_.end() ? &found->second : nullptr;
}

Viewer Sight::viewer(PlayerId player) const {
  if (first_onlooker_ && player >= *first_onlooker_) return {player, {}, true};
  const auto found = players_.find(player);
  return found != players_.end() ? Viewer{player, found->second.groups} : Viewer{player};
}

std::optional<Rect> Sight::view_of(PlayerId player) const {
  const auto found = players_.find(player);
  return found != players_.end() ? found->second.view : std::nullopt;
}

void Sight::capture(SightImage& image) const {
  image.shown.clear();
  image.viewers.clear();
  for (const auto& [id, own] : entities_) add_shown(id, own, image);
  image.players.assign(players_.begin(), players_.end());
  image.sets_views = sets_views_;
}

void Sight::capture(const SightMarks& marks, SightImage& image) const {
  image = {.sets_views = sets_views_};
  for (const ecs::EntityId id : marks.entities) {
    if (const EntitySight* own = find(id)) add_shown(id, *own, image);
  }
  for (const PlayerId player : marks.players) {
    if (const auto own = players_.find(player); own != players_.end()) image.players.emplace_back(*own);
  }
}

void Sight::load(const SightImage& image) {
  entities_.clear();
  players_.clear();
  load({}, image);
}

void Sight::load(const SightMarks& marks, const SightImage& image) {
  for (const ecs::EntityId id : marks.entities) forget(id);
  for (const PlayerId player : marks.players) forget(player);
  auto next = image.viewers.begin();
  for (const SightImage::Shown& shown : image.shown) {
    Viewers viewers = shown.is_everyone ? Viewers::everyone() : Viewers::nobody();
    for (std::uint32_t count = 0; count < shown.groups; ++count) viewers |= Viewers::group(*next++);
    for (std::uint32_t count = 0; count < shown.players; ++count) viewers |= Viewers::player(*next++);
    shown.component ? show(shown.entity, *shown.component, viewers) : show(shown.entity, viewers);
  }
  players_.insert(image.players.begin(), image.players.end());
  sets_views_ = sets_views_ || image.sets_views;
}

}  // namespace tickflock::detail
