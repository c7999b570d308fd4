#include "server/host/inspector/world_map.hpp"

#include "server/host/inspector/survey.hpp"

namespace tickflock::admin {
namespace {

/// Far beyond any world, and near enough that the arithmetic of squares stays exact.
constexpr double max_coordinate = 1e9;

Area area_in(const HttpRequest& request, double world_size) {
  const auto edge = [&](std::string_view name, double sign) {
    return real_number(request, name, -max_coordinate, max_coordinate).value_or(sign * world_size / 2);
  };
  const Area area{edge("min_x", -1), edge("min_y", -1), edge("max_x", 1), edge("max_y", 1)};
  if (area.empty()) throw BadRequest("min_x and min_y must be no more than max_x and max_y");
  return area;
}

template <class Box>
Json edges_json(const Box& box) {
  return {{"min_x", box.min_x}, {"min_y", box.min_y}, {"max_x", box.max_x}, {"max_y", box.max_y}};
}

Json kinds_json(const Survey& survey) {
  Json kinds = Json::array();
  for (const Survey::Kind& kind : survey.kinds) {
    Json names = kind.is_all_others ? Json() : Json::array();
    for (const Type* type : kind.components) names.push_back(type->name);
    kinds.push_back({{"components", std::move(names)},
                     {"in_area", kind.in_area},
                     {"without_position", kind.without_position},
                     {"example", kind.example.value}});
  }
  return kinds;
}

Json survey_json(const Survey& survey) {
  Json points = Json::array();
  for (const Survey::Point& point : survey.points) {
    points.push_back({point.id.value, rounded(point.x), rounded(point.y), point.kind,
                      point.degrees ? Json(std::round(*point.degrees)) : Json(), point.owner, point.is_sent ? 1 : 0});
  }
  Json json{{"position", survey.position},
            {"bounds", survey.bounds.empty() ? Json() : edges_json(survey.bounds)},
            {"in_area", survey.in_area},
            {"kinds", kinds_json(survey)},
            {"points", std::move(points)}};
  if (const Survey::Density& density = survey.density; !density.counts.empty()) {
    json["density"] = {{"min_x", density.min_x},     {"min_y", density.min_y},   {"side", density.side},
                       {"columns", density.columns}, {"counts", density.counts}, {"sent_counts", density.sent_counts}};
  }
  return json;
}

}  // namespace

HttpResponse world_map(host::LiveRoom& live, const HttpRequest& request) {
  const Time start = Clock::now();
  host::Room& room = *live.room();
  const float world_size = room.simulation().stage().settings.world_size;
  const std::optional<PlayerView> player = PlayerView::of(live, request);
  Survey survey = take_survey(room, area_in(request, world_size), player ? &*player : nullptr);

  Json about{{"tick", room.current_tick()}, {"world_size", world_size}};
  if (player)
    about["player"] = {{"sent", survey.sent}, {"view", player->view() ? edges_json(*player->view()) : Json()}};
  about["survey_ms"] = rounded(to_milliseconds(Clock::now() - start));
  HttpResponse response = json_response({});
  response.write_body = [about = std::move(about), survey = std::move(survey)] {
    Json json = about;
    json.update(survey_json(survey));
    return cli::to_text(json) + "\n";
  };
  return response;
}

}  // namespace tickflock::admin
