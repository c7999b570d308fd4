// The lobby's part that chooses rooms.
//
// Choosing a room and taking its seats is one step, so a burst cannot overfill it. But a room's capacity is the game's
// to set, so it is unknown until the room is open. Those for whom no open room will do therefore wait beside one that
// is opening, as many as a room with their options has been seen to hold. When it opens, each is routed again in turn.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "server/host/lobby/lobby.hpp"
#include "server/host/lobby/options.hpp"

namespace tickflock::host {
namespace {

using Kind = Matchmaking::Kind;

/// 32 letters, without those that are mistaken for each other: 0, O, 1 and I.
constexpr std::string_view code_letters = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";
constexpr std::size_t code_length = 6;

std::size_t seats_for(const JoinRequest& request) { return request.spectator ? 0 : request.match->party_size; }

Refused no_such_room(std::string text) { return {Refusal::no_room, {Reason::no_room, std::move(text)}}; }

std::string in_capitals(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace

Lobby::Outcome Lobby::match(Arrival& arrival, Entry* founded, Time now) {
  JoinRequest& request = arrival.request;
  const Directory::Options options = read_options(schema_, Role::room_options, request.match->options);
  const bool wants_private = request.match->kind == Kind::create_private;
  if (wants_private && request.names_room) return no_such_room("a private room gets a code, so give it no name");
  if (request.names_room) return match_named(arrival, options, now);

  if (!wants_private && !request.account.empty()) {
    for (Entry* entry : directory_.alike(options)) {
      if (is_returning(request, entry)) return place(arrival, *entry, now);
    }
  }
  if (Entry* entry = room_of_party(request)) {
    if (request.match->options.empty() || entry->options == options) return follow_party(arrival, *entry, now);
    return Refused{Refusal::bad_options, {Reason::denied, "the party is in a room with other options"}};
  }
  if (!takes_newcomer(request)) return stopping(false);
  if (!wants_private) return match_public(arrival, options, founded, now);
  if (founded != nullptr) return seat(arrival, *founded, now);
  return found(arrival, unused_name(""), {options, Access::secret}, now);
}

Lobby::Outcome Lobby::match_named(Arrival& arrival, const Directory::Options& options, Time now) {
  JoinRequest& request = arrival.request;
  if (request.match->kind == Kind::join && !exists(request.room)) {
    if (request.token_names_room || !exists(in_capitals(request.room)))
      return no_such_room("there is no room " + request.room);
    request.room = in_capitals(request.room);
  }
  Entry* entry = directory_.find(request.room);
  if (entry == nullptr) return found(arrival, request.room, {options}, now);
  if (!entry->is_open) return wait_for(*entry, arrival, seats_for(request), now);

  for (const auto& [name, wanted] : respell(schema_, request.match->options)) {
    const auto own = entry->option_texts.find(name);
    if (own != entry->option_texts.end() && own->second != wanted)
      return Refused{Refusal::bad_options,
                     {Reason::denied, fmt::format("the room {} is open with another {}", entry->name, name)}};
  }
  if (is_returning(request, entry)) return place(arrival, *entry, now);
  if (room_of_party(request) == entry) return follow_party(arrival, *entry, now);
  if (!takes_newcomer(request)) return stopping(false);
  return seat(arrival, *entry, now);
}

Lobby::Outcome Lobby::match_public(Arrival& arrival, const Directory::Options& options, Entry* founded, Time now) {
  const JoinRequest& request = arrival.request;
  const std::size_t seats = seats_for(request);
  Entry* fullest = nullptr;
  std::size_t most_taken = 0;
  std::optional<std::size_t> usual_capacity;
  for (Entry* entry : directory_.alike(options)) {
    if (!entry->is_open) continue;
    const Door::Look door = entry->door->look();
    usual_capacity = std::max(usual_capacity.value_or(0), door.capacity);
    const bool will_do =
        !door.closing && (request.spectator || door.has_room_for(seats)) && entry->name != request.sent_from;
    if (!will_do || (fullest != nullptr && door.taken <= most_taken)) continue;
    fullest = entry;
    most_taken = door.taken;
  }
  if (fullest != nullptr) {
    Outcome refused = seat(arrival, *fullest, now);
    const bool has_changed_meanwhile = refused && !refused->goodbye.resumable;
    return has_changed_meanwhile ? match_public(arrival, options, founded, now) : refused;
  }
  // If even a new room will not do, none will.
  if (founded != nullptr) return seat(arrival, *founded, now);

  for (Entry* entry : directory_.alike(options)) {
    if (!entry->is_open && (!usual_capacity || entry->waiting_seats + seats <= *usual_capacity))
      return wait_for(*entry, arrival, seats, now);
  }
  if (request.match->kind == Kind::join || request.spectator)
    return no_such_room("no room with these options has a place");
  return found(arrival, unused_name("match-"), {options, Access::matched}, now);
}

Lobby::Outcome Lobby::seat(Arrival& arrival, Entry& entry, Time now) {
  JoinRequest& request = arrival.request;
  std::vector<Seat> seats = entry.door->take(seats_for(request));
  if (const Door::Look door = entry.door->look(); door.closing || seats.size() < seats_for(request))
    return room_full(entry.name, door);
  if (request.match->party_size == 1) {
    if (!seats.empty()) request.seat = std::move(seats[0]);
    return place(arrival, entry, now);
  }
  Party party{entry.name, entry.door, host_.random() | 1U, std::move(seats), !request.spectator};
  return place_member(arrival, parties_.put(request.match->party, std::move(party), now), entry, now);
}

// A party is remembered after its seats have all been given out, since the game's check may have refused a member who
// then asks again.
Lobby::Entry* Lobby::room_of_party(const JoinRequest& request) {
  const Party* party = parties_.find(request.match->party);
  Entry* entry = party != nullptr ? directory_.find(party->room) : nullptr;
  if (entry == nullptr || entry->door != party->door) return nullptr;
  if (party->number == 0) return entry->is_open ? nullptr : entry;
  const Door::Look door = entry->door->look();
  const bool has_place = request.spectator || !party->seats.empty() || door.has_room_for(1);
  return has_place && !door.closing ? entry : nullptr;
}

Lobby::Outcome Lobby::follow_party(Arrival& arrival, Entry& entry, Time now) {
  Party& party = *parties_.find(arrival.request.match->party);
  if (party.number == 0) return wait_for(entry, arrival, 0, now);
  if (!party.has_reserved && !arrival.request.spectator) return seat(arrival, entry, now);
  return place_member(arrival, party, entry, now);
}

Lobby::Outcome Lobby::place_member(Arrival& arrival, Party& party, Entry& entry, Time now) {
  JoinRequest& request = arrival.request;
  request.party = party.number;
  if (!request.spectator && !party.seats.empty()) {
    request.seat = std::move(party.seats.back());
    party.seats.pop_back();
  }
  return place(arrival, entry, now);
}

Lobby::Outcome Lobby::place(Arrival& arrival, Entry& entry, Time now) {
  const SessionKey key = arrival.request.key;
  if (Outcome refused = deliver(entry, arrival)) return refused;
  trails_.put(key, {.room = entry.name}, now);
  return std::nullopt;
}

Lobby::Outcome Lobby::wait_for(Entry& entry, Arrival& arrival, std::size_t seats, Time now) {
  if (waiting_ >= settings_.max_clients)
    return Refused{Refusal::server_full, {Reason::full, "too many are waiting for a room to open", true}};
  const Matchmaking& match = *arrival.request.match;
  const Party* party = parties_.find(match.party);
  if (match.party_size > 1 && (party == nullptr || party->door != entry.door))
    parties_.put(match.party, {entry.name, entry.door}, now);
  entry.waiting.push_back(std::move(arrival));
  entry.waiting_seats += seats;
  ++waiting_;
  return std::nullopt;
}

Lobby::Outcome Lobby::found(Arrival& arrival, const std::string& name, const RoomPlan& plan, Time now) {
  const JoinRequest& request = arrival.request;
  if (Outcome refused = why_no_room_for(request)) return refused;
  return wait_for(begin_opening(name, plan, &request.address), arrival, seats_for(request), now);
}

std::string Lobby::unused_name(const std::string& prefix) {
  while (true) {
    std::string name = prefix;
    for (std::uint64_t bits = host_.random(); name.size() < prefix.size() + code_length; bits /= code_letters.size())
      name += code_letters[bits % code_letters.size()];
    if (!exists(name)) return name;
  }
}

}  // namespace tickflock::host
