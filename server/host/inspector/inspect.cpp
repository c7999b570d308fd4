#include "server/host/inspector/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "protocol/wire/value_tree.hpp"
#include "server/host/lobby/json_table.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::admin {
namespace {

using cli::Json;
using host::HttpRequest;
using host::HttpResponse;
using host::json_of;

constexpr std::uint64_t default_page = 100;
constexpr std::uint64_t max_page = 1000;
/// A search looks at this many entities in one request, so that it cannot make a tick late.
constexpr std::size_t max_searched = 10'000;
/// Likewise, a page ends at the entity with which its compounds pass this.
constexpr std::size_t max_compound_bytes_read = std::size_t{64} * 1024;

class BadRequest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::uint64_t number(const HttpRequest& request, const std::string& name, std::uint64_t fallback, std::uint64_t min,
                     std::uint64_t max) {
  const auto given = request.query.find(name);
  if (given == request.query.end()) return fallback;
  const auto value = os::parse_number<std::uint64_t>(given->second);
  if (!value || *value < min || *value > max)
    throw BadRequest(fmt::format("{} must be a whole number from {} to {}", name, min, max));
  return *value;
}

/// To three decimals, which keeps the text short.
double rounded(double value) { return std::round(value * 1000) / 1000; }

bool has_text(const detail::Node& node, const std::string& word) {
  return (!node.text.empty() && os::lower_case(node.text).find(word) != std::string::npos) ||
         std::ranges::any_of(node.items, [&](const detail::Node& item) { return has_text(item, word); });
}

/// What one request may still read of compounds. Their values are far more work than the entities' count says.
class Allowance {
 public:
  void spend(std::span<const detail::Value> values) {
    for (const detail::Value& value : values) bytes_ += value.packed.size();
  }
  [[nodiscard]] bool is_spent() const { return bytes_ >= max_compound_bytes_read; }

 private:
  std::size_t bytes_ = 0;
};

Json entity_json(detail::AnyWorld& world, ecs::EntityId id, Allowance& allowance) {
  Json components = Json::object();
  const bool exists = world.read(id, [&](const Type& type, std::span<const detail::Value> values) {
    allowance.spend(values);
    components[type.name] = json_of(type, values);
  });
  return exists ? Json{{"id", id.value}, {"components", std::move(components)}} : Json();
}

/// Whether the entity has this id, this component, a text or enum value containing it, or "Type.field=value".
bool matches(detail::AnyWorld& world, ecs::EntityId id, const std::string& word, Allowance& allowance) {
  if (const auto wanted = os::parse_number<std::uint64_t>(word)) return *wanted == id.value;
  const auto same = [](std::string_view text, std::string_view lower) {
    return text.size() == lower.size() && os::lower_case(text) == lower;
  };
  const std::size_t equals = word.find('=');
  const std::string_view name = std::string_view(word).substr(0, equals);
  const std::string_view type_name = name.substr(0, name.find('.'));
  bool found = false;
  world.read(id, [&](const Type& type, std::span<const detail::Value> values) {
    allowance.spend(values);
    const bool named = same(type.name, type_name);
    found = found || (named && equals == std::string::npos);
    for (std::size_t at = 0; at < values.size() && !found; ++at) {
      if (equals == std::string::npos) {
        found = has_text(detail::tree_of(type.fields[at], values[at]), word);
      } else if (named && (name == type_name || same(type.fields[at].name, name.substr(type_name.size() + 1)))) {
        const Json value = json_of(type.fields[at], values[at]);
        const std::string_view wanted = std::string_view(word).substr(equals + 1);
        found = value.is_number() ? os::parse_number<double>(wanted) == value.get<double>()
                                  : same(value.is_string() ? value.get<std::string>() : cli::to_text(value), wanted);
      }
    }
  });
  return found;
}

Json entities_json(host::Room& room, const HttpRequest& request) {
  detail::AnyWorld& world = room.simulation().world();
  const std::uint64_t offset = number(request, "offset", 0, 0, ecs::max_entities);
  const std::uint64_t limit = number(request, "limit", default_page, 1, max_page);
  const std::string word = os::lower_case(os::trim(parameter(request, "search")));
  Json page = Json::array();
  std::uint64_t place = 0;
  Allowance allowance;
  world.each_entity([&](ecs::EntityId id) {
    if (place++ >= offset && (word.empty() || matches(world, id, word, allowance)))
      page.push_back(entity_json(world, id, allowance));
    return page.size() < limit && place < offset + max_searched && !allowance.is_spent();
  });
  return {{"tick", room.current_tick()},
          {"total", world.entity_count()},
          {"offset", offset},
          {"next_offset", place < world.entity_count() ? Json(place) : Json()},
          {"entities", std::move(page)}};
}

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

Json clients_json(const host::Room& room, const HttpRequest& request) {
  const std::uint64_t offset = number(request, "offset", 0, 0, std::numeric_limits<PlayerId>::max());
  const std::uint64_t limit = number(request, "limit", default_page, 1, max_page);
  Json page = Json::array();
  std::uint64_t place = 0;
  for (const auto& [player, session] : room.sessions()) {
    if (place++ < offset || page.size() == limit) continue;
    Json& client = page.emplace_back(Json{{"player", player},
                                          {"account", session.account},
                                          {"connected", session.peer != nullptr},
                                          {"commands", session.last_command}});
    if (session.is_spectator()) client["spectator"] = true;
    if (!session.peer) continue;
    client["address"] = session.peer->transport().describe();
    client["round_trip_ms"] = rounded(to_milliseconds(session.peer->budget().round_trip()));
    client["loss"] = rounded(session.peer->budget().loss());
    client["budget_bytes_per_second"] = std::round(session.peer->budget().bytes_per_second());
    client["bytes_sent"] = session.peer->traffic().bytes_sent;
    client["bytes_received"] = session.peer->traffic().bytes_received;
    if (const host::InputBuffer* inputs = session.peer->inputs()) {
      client["inputs"] = {{"due", inputs->counts().due},
                          {"missed", inputs->counts().missed},
                          {"buffer_ticks", rounded(inputs->depth())}};
    }
  }
  return {{"total", room.sessions().size()}, {"offset", offset}, {"clients", std::move(page)}};
}

Json room_json(host::LiveRoom& live) {
  host::Room& room = *live.room();
  detail::AnyWorld& world = room.simulation().world();
  Json times = Json::array();
  for (const float time : live.tick_milliseconds()) times.push_back(rounded(time));
  return {{"name", room.name()},
          {"game", room.simulation().schema().name()},
          {"tick", room.current_tick()},
          {"tick_rate", room.simulation().stage().settings.tick_rate},
          {"paused", live.paused()},
          {"clients", room.connected()},
          {"entities", world.entity_count()},
          {"features", Json::array({feature_json(world.systems()), feature_json(world.replication())})},
          {"contexts", contexts_json(world)},
          {"tick_ms", std::move(times)}};
}

HttpResponse drive(host::LiveRoom& live, const HttpRequest& request, const std::string& action) {
  if (request.method != "POST") return json_error(405, "use POST");
  if (action == "/step" && !live.paused()) return json_error(409, "the room is running; pause it first");
  if (action == "/step") {
    live.step();
  } else {
    live.set_paused(action == "/pause");
  }
  return json_response(
      {{"paused", live.paused()}, {"tick", live.room()->current_tick() + (action == "/step" ? 1 : 0)}});
}

}  // namespace

std::string parameter(const HttpRequest& request, std::string_view name) {
  const auto given = request.query.find(name);
  return given == request.query.end() ? "" : given->second;
}

HttpResponse json_response(const Json& body, unsigned status) {
  return {status, cli::to_text(body) + "\n", "application/json"};
}

HttpResponse json_error(unsigned status, const std::string& message) {
  return json_response({{"error", message}}, status);
}

HttpResponse list_rooms(const host::Rooms& rooms) {
  Json list = Json::array();
  for (const host::RoomStatus& room : rooms.statuses()) {
    list.push_back({{"name", room.name},
                    {"tick", room.tick},
                    {"clients", room.clients},
                    {"entities", room.entities},
                    {"paused", room.paused}});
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
  return json_response(list);
}

HttpResponse inspect_room(host::LiveRoom& room, const HttpRequest& request, const std::string& rest) {
  if (rest == "/pause" || rest == "/resume" || rest == "/step") return drive(room, request, rest);
  if (request.method != "GET") return json_error(405, "use GET");
  try {
    if (rest.empty()) return json_response(room_json(room));
    if (rest == "/clients") return json_response(clients_json(*room.room(), request));
    if (rest == "/entities") return json_response(entities_json(*room.room(), request));
  } catch (const BadRequest& error) {
    return json_error(400, error.what());
  }
  constexpr std::string_view one_entity = "/entities/";
  if (!rest.starts_with(one_entity)) return json_error(404, "no such route");
  const ecs::EntityId id{os::parse_number<std::uint64_t>(rest.substr(one_entity.size())).value_or(0)};
  Allowance allowance;
  const Json entity = entity_json(room.room()->simulation().world(), id, allowance);
  return entity.is_null() ? json_error(404, "no such entity") : json_response(entity);
}

}  // namespace tickflock::admin
