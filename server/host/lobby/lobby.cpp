// The lobby's part that every join passes. matchmaking.cpp has the part that chooses rooms.
#include "server/host/lobby/lobby.hpp"

#include <fmt/core.h>

#include "protocol/wire/constants.hpp"
#include "server/host/lobby/json_table.hpp"
#include "server/host/lobby/options.hpp"

namespace tickflock::host {
namespace {

/// Longer than a client tries to join.
constexpr Duration min_trail_time = std::chrono::seconds(30);
constexpr std::size_t trails_per_client = 4;
constexpr std::size_t max_listed_rooms = 100;

/// The join that a room has made for a player whom it sends on, over the connection on which they came back. That
/// is a resume, or their first join again if its welcome was lost.
JoinRequest in_place_of(const JoinRequest& resume, JoinRequest move) {
  move.view = resume.view;
  move.attempt = resume.attempt;
  move.address = resume.address;
  move.version = resume.version;
  move.holder = resume.holder;
  return move;
}

}  // namespace

Lobby::Lobby(const Schema& schema, const RoomSettings& settings, const Limits& limits, Host host, Counters& counters)
    : schema_(schema),
      settings_(settings),
      limits_(limits),
      host_(std::move(host)),
      counters_(counters),
      rooms_by_address_(limits.max_rooms_per_address),
      directory_(schema),
      trails_(std::max(settings.resume_time, min_trail_time), trails_per_client * settings.max_clients),
      parties_(settings.reservation_time, settings.max_clients) {}

void Lobby::admit(Arrival arrival, Time now) {
  hear({}, now);
  try {
    if (!arrival.request.resume) settle_options(schema_, arrival.request);
  } catch (const BadValue& error) {
    return answer(arrival, Refused{Refusal::bad_options, {Reason::denied, error.what()}});
  }
  answer(arrival, route(arrival, nullptr, now));
}

void Lobby::admit_again(Arrival arrival, Time now) {
  if (Trail* trail = trails_.find(arrival.request.key)) trail->room.clear();
  arrival.request.seat = nullptr;
  arrival.request.party = 0;
  answer(arrival, route(arrival, nullptr, now));
}

void Lobby::hear(RoomNews news, Time now) {
  trails_.expire(now);
  parties_.expire(now);
  for (auto& [key, goodbye] : news.farewells) trails_.put(key, {.farewell = std::move(goodbye)}, now);
  for (const JoinRequest& move : news.moves)
    trails_.put(move.key, {.move = std::make_shared<const JoinRequest>(move)}, now);
  for (Arrival& arrival : news.sent_back) admit_again(std::move(arrival), now);
}

void Lobby::answer(Arrival& arrival, Outcome outcome) {
  if (!outcome) return;
  counters_.count(outcome->why);
  Goodbye& goodbye = outcome->goodbye;
  goodbye.text.resize(detail::clip(goodbye.text, protocol::max_reason_bytes).size());
  replies_.push_back({std::move(arrival.transport), for_version(std::move(goodbye), arrival.request.version)});
}

Lobby::Outcome Lobby::route(Arrival& arrival, Entry* founded, Time now) {
  JoinRequest& request = arrival.request;
  if (phase == Phase::closing) return stopping(request.resume);
  if (const Trail* trail = trails_.find(request.key)) {
    if (trail->farewell) return Refused{Refusal::session_gone, *trail->farewell};
    if (Entry* entry = directory_.find(trail->room)) {
      // It has missed its welcome there, so the notices that it counts are another room's.
      if (request.room != entry->name) request.last_notice = 0;
      return deliver(*entry, arrival);
    }
    if (trail->move && request.sent_from.empty()) request = in_place_of(request, *trail->move);
  }
  if (request.resume) return resume(arrival);
  try {
    return route_new(arrival, founded, now);
  } catch (const BadValue& error) {
    return Refused{Refusal::bad_options, {Reason::denied, error.what()}};
  }
}

Lobby::Outcome Lobby::route_new(Arrival& arrival, Entry* founded, Time now) {
  const JoinRequest& request = arrival.request;
  if (!request.match) return join_by_name(arrival);
  if (request.match->kind != Matchmaking::Kind::list) return match(arrival, founded, now);
  if (phase != Phase::running) return stopping(false);
  std::vector<ListedRoom> rooms = directory_.list(respell(schema_, request.match->options), max_listed_rooms);
  replies_.push_back({std::move(arrival.transport), std::move(rooms)});
  return std::nullopt;
}

Lobby::Outcome Lobby::resume(Arrival& arrival) {
  const JoinRequest& request = arrival.request;
  if (Entry* entry = directory_.find(request.room)) return deliver(*entry, arrival);
  // A saved session had its place before the restart, so no limit keeps it out.
  if (!host_.has_saved_session(request)) return Refused{Refusal::session_gone, session_gone()};
  return deliver(begin_opening(request.room, {}, nullptr), arrival);
}

bool Lobby::exists(const std::string& room) { return directory_.find(room) != nullptr || host_.has_save(room); }

bool Lobby::takes_newcomer(const JoinRequest& request) const {
  return phase == Phase::running || !request.sent_from.empty();
}

bool Lobby::is_returning(const JoinRequest& request, const Entry* entry) {
  return entry != nullptr && !request.spectator && entry->name != request.sent_from &&
         entry->door->look(request.account).has_account;
}

Lobby::Outcome Lobby::join_by_name(Arrival& arrival) {
  const JoinRequest& request = arrival.request;
  Entry* entry = directory_.find(request.room);
  if (phase != Phase::running && !is_returning(request, entry)) return stopping(false);
  if (entry != nullptr) return deliver(*entry, arrival);
  if (Outcome refused = why_no_room_for(request)) return refused;
  return deliver(begin_opening(request.room, {}, &request.address), arrival);
}

Lobby::Outcome Lobby::deliver(Entry& entry, Arrival& arrival) const {
  if (host_.deliver(entry.name, arrival)) return std::nullopt;
  return Refused{Refusal::room_full, {Reason::full, "too many are waiting to enter the room", true}};
}

Lobby::Outcome Lobby::why_no_more_rooms() const {
  if (Outcome refused = host_.why_no_room()) return refused;
  if (directory_.size() < limits_.max_rooms) return std::nullopt;
  return Refused{Refusal::too_many_rooms,
                 {Reason::full, fmt::format("the server is at its limit of {} rooms", limits_.max_rooms)}};
}

Lobby::Outcome Lobby::why_no_room_for(const JoinRequest& request) {
  if (!takes_newcomer(request)) return stopping(false);
  if (counters_.sessions >= settings_.max_clients)
    return Refused{Refusal::server_full, server_full(settings_.max_clients)};
  if (Outcome refused = why_no_more_rooms()) return refused;
  if (AddressLimit& sessions = counters_.sessions_by_address; !sessions.claim(request.address))
    return Refused{Refusal::address_clients, address_full(sessions.most(), "players")};
  if (!rooms_by_address_.claim(request.address))
    return Refused{Refusal::address_rooms, address_full(rooms_by_address_.most(), "rooms")};
  return std::nullopt;
}

Lobby::Entry& Lobby::begin_opening(const std::string& name, const RoomPlan& plan, const std::string* address) {
  Entry& entry = directory_.add(name, plan, address != nullptr ? rooms_by_address_.claim(*address).value() : nullptr);
  host_.open(name, plan);
  return entry;
}

RoomPlan Lobby::add(const std::string& name) {
  RoomPlan plan;
  directory_.add(name, plan, nullptr);
  return plan;
}

std::optional<Refused> Lobby::open(const std::string& name, const TextMap& options, Access access) {
  const RoomPlan plan{read_options(schema_, Role::room_options, options), access, true};
  if (exists(name))
    return Refused{Refusal::no_room, {Reason::no_room, fmt::format("there is a room {} already, open or saved", name)}};
  if (phase != Phase::running) return stopping(false);
  if (Outcome refused = why_no_more_rooms()) return refused;
  begin_opening(name, plan, nullptr);
  return std::nullopt;
}

void Lobby::opened(const std::string& name, Time now) {
  Entry& entry = *directory_.find(name);
  directory_.note_open(entry);
  std::deque<Arrival> waiting = std::exchange(entry.waiting, {});
  waiting_ -= waiting.size();
  for (Arrival& arrival : waiting)
    answer(arrival, route(arrival, &arrival == &waiting.front() ? &entry : nullptr, now));
}

void Lobby::closed(const std::string& name, const Goodbye& goodbye) {
  Entry& entry = *directory_.find(name);
  waiting_ -= entry.waiting.size();
  for (Arrival& arrival : entry.waiting) replies_.push_back({std::move(arrival.transport), goodbye});
  directory_.remove(entry);
}

}  // namespace tickflock::host
