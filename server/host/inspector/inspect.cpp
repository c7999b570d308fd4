#include "server/host/inspector/inspect.hpp"

#include <fmt/core.h>

#include <set>

#include "server/host/inspector/clients.hpp"
#include "server/host/inspector/costs.hpp"
#include "server/host/inspector/entities.hpp"
#include "server/host/inspector/recording.hpp"
#include "server/host/inspector/world_map.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::admin {
namespace {

/// Of those that are not open.
constexpr std::size_t max_listed_recorded_rooms = 2000;

Json contexts_json(const detail::AnyWorld& world) {
  const auto sets = [](const std::vector<ecs::SetInfo>& infos) {
    Json list = Json::array();
    for (const ecs::SetInfo& info : infos) list.push_back({{"name", info.name}, {"size", info.size}});
    return list;
  };
  Json list = Json::array();
  for (const detail::ContextInfo& context : world.contexts()) {
    list.push_back({{"name", context.name},
                    {"entities", context.entities},
                    {"groups", sets(context.groups)},
                    {"collectors", sets(context.collectors)}});
  }
  return list;
}

Json room_json(host::LiveRoom& live, bool allows_edits) {
  host::Room& room = *live.room();
  detail::AnyWorld& world = room.simulation().world();
  Json times = Json::array();
  for (const float time : live.tick_milliseconds()) times.push_back(rounded(time));
  Json json{{"name", room.name()},
            {"life", id_text(live.life())},
            {"game", room.simulation().schema().name()},
            {"tick", room.current_tick()},
            {"tick_rate", room.simulation().stage().settings.tick_rate},
            {"paused", live.paused()},
            {"allows_edits", allows_edits},
            {"clients", room.connected()},
            {"entities", world.entity_count()},
            {"features", features_json(world)},
            {"contexts", contexts_json(world)},
            {"tick_ms", std::move(times)}};
  if (const host::Deck* deck = live.deck()) json["recording"] = recording_json(*deck, room);
  return json;
}

void require_method(const HttpRequest& request, const std::string& method) {
  if (request.method != method) throw BadRequest("use " + method, 405);
}

Json drive(host::LiveRoom& live, const std::string& action) {
  if (action == "/step") {
    if (!live.paused()) throw BadRequest("the room is running; pause it first", 409);
    if (live.deck() != nullptr && live.deck()->is_at_end()) throw BadRequest("the recording goes no further", 409);
    live.step();
  } else {
    live.set_paused(action == "/pause");
  }
  return {{"paused", live.paused()}, {"tick", live.room()->current_tick() + (action == "/step" ? 1 : 0)}};
}

Json drive_recording(host::LiveRoom& live, const HttpRequest& request, const std::string& action) {
  using host::Deck;
  Deck* deck = live.deck();
  if (deck == nullptr) throw BadRequest("only a recording can do that; see replay FILE --serve", 409);
  if (action == "/seek") {
    const auto tick = whole_number(request, "tick", deck->recorded().first_tick, deck->recorded().last_tick);
    if (!tick) throw BadRequest("give a tick");
    deck->seek(*tick);
  } else {
    const auto times = real_number(request, "times", Deck::min_speed, Deck::max_speed);
    if (!times) throw BadRequest("give times, which is 1 for the recorded speed");
    deck->set_speed(*times);
  }
  return {{"seeking", deck->target().value_or(0)}, {"speed", deck->speed()}};
}

/// `rest` is the path after /entities/.
HttpResponse inspect_entity(host::LiveRoom& live, const HttpRequest& request, const std::string& rest,
                            bool allows_edits) {
  const std::size_t slash = std::min(rest.find('/'), rest.size());
  const ecs::EntityId id{os::parse_number<std::uint64_t>(rest.substr(0, slash)).value_or(0)};
  const std::string action = rest.substr(slash);
  if (action != "/set" && action != "/destroy") {
    require_method(request, "GET");
    return action.empty() ? read_entity(live, id, request) : json_error(404, "no such route");
  }
  require_method(request, "POST");
  if (live.deck() != nullptr) throw BadRequest("a recording cannot be edited", 403);
  if (!allows_edits) throw BadRequest("start the server with --allow-edits to edit its entities", 403);
  return json_response(action == "/set" ? set_field(*live.room(), id, request) : destroy_entity(*live.room(), id));
}

HttpResponse route(host::LiveRoom& live, const HttpRequest& request, const std::string& rest, bool allows_edits) {
  constexpr std::string_view one_entity = "/entities/";
  if (const std::string life = parameter(request, "life"); !life.empty() && life != id_text(live.life()))
    throw BadRequest("that room has ended, and this is another of its name", 410);
  if (rest.starts_with(one_entity)) return inspect_entity(live, request, rest.substr(one_entity.size()), allows_edits);

  const bool drives = rest == "/pause" || rest == "/resume" || rest == "/step";
  const bool drives_recording = rest == "/seek" || rest == "/speed";
  require_method(request, drives || drives_recording ? "POST" : "GET");
  host::Room& room = *live.room();
  if (drives) return json_response(drive(live, rest));
  if (drives_recording) return json_response(drive_recording(live, request, rest));
  if (rest.empty()) return json_response(room_json(live, allows_edits));
  if (rest == "/clients") return json_response(clients_json(room, request));
  if (rest == "/components") return json_response(components_json(room.simulation().schema()));
  if (rest == "/costs") return json_response(costs_json(live, request));
  if (rest == "/entities") return json_response(search_entities(room, request));
  if (rest == "/map") return world_map(live, request);
  return json_error(404, "no such route");
}

}  // namespace

HttpResponse list_rooms(const host::Rooms& rooms, const host::RecordingIndex* recording) {
  Json list = Json::array();
  std::set<std::string> open;
  const auto add = [&](const host::RoomStatus& room) {
    list.push_back({{"name", room.name},
                    {"tick", room.tick},
                    {"clients", room.clients},
                    {"entities", room.entities},
                    {"paused", room.paused}});
  };
  for (const host::RoomStatus& room : rooms.statuses()) {
    add(room);
    open.insert(room.name);
    const std::optional<host::RoomSummary> summary = rooms.summary(room.name);
    if (!summary) continue;
    list.back().update({{"access", access_names.at(static_cast<std::size_t>(summary->access))},
                        {"seats_taken", summary->listed.players},
                        {"capacity", summary->listed.capacity},
                        {"locked", summary->listed.locked},
                        {"match_running", room.running_match != 0},
                        {"options", summary->listed.options},
                        {"listing", summary->listed.listing}});
  }
  if (recording == nullptr) return json_response(list);
  for (const auto& [name, room] : recording->rooms()) {
    if (!open.contains(name) && list.size() < open.size() + max_listed_recorded_rooms)
      add({.name = name, .tick = room.first_tick, .paused = true});
  }
  return json_response(list);
}

HttpResponse inspect_room(host::LiveRoom& room, const HttpRequest& request, const std::string& rest,
                          bool allows_edits) {
  try {
    return route(room, request, rest, allows_edits);
  } catch (const BadRequest& error) {
    return json_error(error.status, error.what());
  }
}

}  // namespace tickflock::admin
