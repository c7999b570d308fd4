#include "server/host/inspector/costs.hpp"

#include <array>

#include "server/host/inspector/player_view.hpp"
#include "server/host/lobby/json_table.hpp"

namespace tickflock::admin {
namespace {

/// In the order of Profiler::Phase.
constexpr std::array<const char*, std::tuple_size_v<host::Profiler::Times>> phase_names{
    "joining", "inspecting", "receiving", "game", "saving", "checksums", "encoding", "sending", "other"};

Json feature_json(const ecs::Feature& feature) {
  Json children = Json::array();
  double total = 0;
  for (const ecs::Feature::Child& child : feature.children()) {
    const double seconds = to_seconds(child.timing.execute + child.timing.cleanup);
    children.push_back(child.feature != nullptr ? feature_json(*child.feature)
                                                : Json{{"name", child.name}, {"seconds", seconds}});
    total += children.back()["seconds"].get<double>();
  }
  return {{"name", feature.name()}, {"seconds", total}, {"children", std::move(children)}};
}

Json bytes_json(const Schema& schema, const host::ClientProfile& profile) {
  Json components = Json::object();
  for (std::size_t number = 0; number < profile.blocks.component_bits.size(); ++number)
    components[detail::component_of(schema, number).name] =
        static_cast<double>(profile.blocks.component_bits[number]) / 8;
  Json events = Json::object();
  for (const auto& [type, bytes] : profile.event_bytes) events[schema.types()[type].name] = bytes;
  return {{"total", profile.bytes},
          {"entities", profile.blocks.bytes},
          {"components", std::move(components)},
          {"events", std::move(events)},
          {"predicted", profile.predicted_bytes}};
}

Json recent_events_json(const Schema& schema, const host::ClientProfile& profile) {
  Json events = Json::array();
  for (const host::ClientProfile::Event& event : profile.recent_events) {
    const Type& type = schema.types()[event.type];
    const bool is_readable = detail::verify_table(type, event.table);
    events.push_back({{"tick", event.tick},
                      {"name", type.name},
                      {"fields", is_readable ? host::json_of(type, event.table) : Json()}});
  }
  return events;
}

}  // namespace

Json features_json(detail::AnyWorld& world) {
  return Json::array({feature_json(world.systems()), feature_json(world.replication())});
}

Json costs_json(host::LiveRoom& live, const HttpRequest& request) {
  const std::optional<PlayerId> player = player_in(request);
  host::Room& room = *live.room();
  const Schema& schema = room.simulation().schema();
  host::Profiler& profiler = live.profile();
  Json phases = Json::object();
  for (std::size_t at = 0; at < phase_names.size(); ++at)
    phases[phase_names.at(at)] = to_seconds(profiler.times().at(at));
  Json costs{{"profile", id_text(profiler.id())},
             {"age", to_seconds(profiler.age())},
             {"ticks", profiler.ticks()},
             {"paused", live.paused()},
             {"phases", std::move(phases)},
             {"features", features_json(room.simulation().world())},
             {"bytes", bytes_json(schema, profiler.everyone())}};
  if (player && room.sessions().contains(*player)) {
    const host::ClientProfile& own = profiler.look_at(*player);
    costs["player"] = {{"bytes", bytes_json(schema, own)}, {"events", recent_events_json(schema, own)}};
  }
  return costs;
}

}  // namespace tickflock::admin
