#include "server/host/inspector/survey.hpp"

#include <algorithm>
#include <cmath>

#include "server/host/inspector/number_reader.hpp"

namespace tickflock::admin {
namespace {

/// For a game in which nothing has a place.
constexpr std::uint32_t slots_in_a_row = 16;

/// A component, and the fields of it that are wanted.
struct Source {
  const Type* type = nullptr;
  std::size_t first = 0, second = 0;
};

template <class IsWanted>
std::optional<std::size_t> find_number(const Type& type, IsWanted is_wanted) {
  const auto field =
      std::ranges::find_if(type.fields, [&](const Field& each) { return !detail::has_bytes(each) && is_wanted(each); });
  if (type.role != Role::component || field == type.fields.end()) return std::nullopt;
  return static_cast<std::size_t>(field - type.fields.begin());
}

/// The schema's position, or else the first component with an x and a y.
Source position_in(const Schema& schema) {
  if (const Type* type = schema.position()) return {type, type->ground[0], type->ground[1]};
  for (const Type& type : schema.types()) {
    const auto x = find_number(type, [](const Field& field) { return field.name == "x"; });
    const auto y = find_number(type, [](const Field& field) { return field.name == "y"; });
    if (x && y) return {&type, *x, *y};
  }
  return {};
}

Source heading_in(const Schema& schema) {
  for (const Type& type : schema.types()) {
    if (const auto angle = find_number(type, [](const Field& field) { return field.angle_bits != 0; }))
      return {&type, *angle};
  }
  return {};
}

// A square's side is a power of two, and its corners are multiples of that. So squares stay put while the map is
// panned.
Survey::Density empty_density(const Area& area) {
  if (area.empty()) return {};
  const double longer = std::max({area.max_x - area.min_x, area.max_y - area.min_y, 1e-3});
  const double side = std::exp2(std::ceil(std::log2(longer / Survey::max_squares_across)));
  const double min_x = std::floor(area.min_x / side) * side;
  const double min_y = std::floor(area.min_y / side) * side;
  const auto columns = static_cast<std::size_t>((area.max_x - min_x) / side) + 1;
  const auto rows = static_cast<std::size_t>((area.max_y - min_y) / side) + 1;
  const std::vector<std::uint32_t> zeros(columns * rows);
  return {min_x, min_y, side, columns, zeros, zeros};
}

class Surveyor {
 public:
  Surveyor(host::Room& room, const Area& area, const PlayerView* player)
      : schema_(room.simulation().schema()),
        imager_(room.simulation().world().imager()),
        rows_(room.replicator().log().rows.rows),
        area_(area),
        player_(player),
        position_(position_in(schema_)),
        heading_(heading_in(schema_)),
        stride_(ecs::detail::Core::stride_for(imager_.components.size())) {
    if (const Type* type = position_.type) {
      positions_.emplace(imager_, schema_, *type);
      for (const std::size_t at : {position_.first, position_.second})
        survey_.position.push_back(type->name + "." + type->fields[at].name);
    }
    if (heading_.type != nullptr) headings_.emplace(imager_, schema_, *heading_.type);
    survey_.density = empty_density(area);
  }

  Survey run() && {
    imager_.core.everything().members.for_each_word([this](std::uint32_t index, std::uint64_t alive) {
      if (positions_) positions_->load({index, alive});
      if (headings_ && has_room_for_points()) headings_->load({index, alive});
      ecs::detail::for_each_bit(alive, [&](std::uint32_t low) { add((index * 64) + low); });
    });
    if (survey_.in_area > Survey::max_points) {
      survey_.points.clear();
    } else {
      survey_.density = {};
    }
    return std::move(survey_);
  }

 private:
  [[nodiscard]] bool has_room_for_points() const { return survey_.points.size() < Survey::max_points; }

  [[nodiscard]] std::optional<std::pair<double, double>> place_of(std::uint32_t slot) const {
    const std::uint32_t row = slot / slots_in_a_row;
    if (!positions_) return std::pair<double, double>(slot % slots_in_a_row, -static_cast<double>(row));
    const std::optional<double> x = positions_->number(slot % 64, position_.first);
    const std::optional<double> y = positions_->number(slot % 64, position_.second);
    if (!x || !y || !std::isfinite(*x) || !std::isfinite(*y)) return std::nullopt;
    return std::pair(*x, *y);
  }

  void add(std::uint32_t slot) {
    const ecs::EntityId id = ecs::EntityId::of(slot, imager_.core.handle(slot).generation);
    const bool is_sent = player_ != nullptr && player_->is_sent(id);
    survey_.sent += is_sent ? 1 : 0;
    const auto place = place_of(slot);
    if (!place) {
      Survey::Kind& kind = survey_.kinds[kind_of(slot)];
      if (kind.without_position++ == 0) kind.example = id;
      return;
    }
    const auto [x, y] = *place;
    Area& bounds = survey_.bounds;
    bounds = {std::min(bounds.min_x, x), std::min(bounds.min_y, y), std::max(bounds.max_x, x),
              std::max(bounds.max_y, y)};
    if (area_.contains(x, y)) add_in_area({id, x, y, kind_of(slot), std::nullopt, 0, is_sent});
  }

  void add_in_area(Survey::Point point) {
    ++survey_.in_area;
    ++survey_.kinds[point.kind].in_area;
    Survey::Density& density = survey_.density;
    const auto column = static_cast<std::size_t>((point.x - density.min_x) / density.side);
    const auto row = static_cast<std::size_t>((point.y - density.min_y) / density.side);
    ++density.counts[(row * density.columns) + column];
    density.sent_counts[(row * density.columns) + column] += point.is_sent ? 1 : 0;
    if (!has_room_for_points()) return;
    const std::uint32_t slot = point.id.slot();
    if (headings_) point.degrees = headings_->number(slot % 64, heading_.first);
    if (slot < rows_.size() && rows_[slot].id == point.id) point.owner = rows_[slot].owner;
    survey_.points.push_back(point);
  }

  /// A slot's record is its generation, and then a bit for each component.
  std::size_t kind_of(std::uint32_t slot) {
    const std::span mask(imager_.core.records() + (slot * stride_) + 1, stride_ - 1);
    for (std::size_t at = 0; at < masks_.size(); ++at) {
      if (std::equal(mask.begin(), mask.end(), masks_[at].begin(), [](auto a, auto b) { return a == b; })) return at;
    }
    if (survey_.kinds.size() > masks_.size()) return masks_.size();
    Survey::Kind& kind = survey_.kinds.emplace_back();
    kind.is_all_others = survey_.kinds.size() == Survey::max_kinds;
    if (kind.is_all_others) return masks_.size();
    masks_.push_back(mask);
    for (const detail::Imager::Component& component : imager_.components) {
      if (imager_.core.has(imager_.core.handle(slot), component.pool))
        kind.components.push_back(&schema_.types()[component.type]);
    }
    return masks_.size() - 1;
  }

  const Schema& schema_;
  const detail::Imager imager_;
  const std::vector<replication::Row>& rows_;
  Area area_;
  const PlayerView* player_;
  Source position_, heading_;
  std::size_t stride_;
  std::optional<NumberReader> positions_, headings_;
  /// Those of the kinds.
  std::vector<std::span<const std::uint32_t>> masks_;
  Survey survey_;
};

}  // namespace

Survey take_survey(host::Room& room, const Area& area, const PlayerView* player) {
  return Surveyor(room, area, player).run();
}

}  // namespace tickflock::admin
