#include "server/host/inspector/recording.hpp"

#include <array>

#include "server/host/lobby/json_table.hpp"

namespace tickflock::admin {
namespace {

using detail::InputQueue;

constexpr std::size_t max_listed_players = 1000;
constexpr std::size_t max_listed_inputs = 100;
constexpr std::size_t max_shown_table_bytes = 4096;

/// In the order of InputQueue::Kind.
constexpr std::array kind_names{"command", "joined",     "left",      "input", "dropped",
                                "resumed", "round_trip", "job_ended", "edit"};
static_assert(kind_names.size() == static_cast<std::size_t>(InputQueue::Kind::edit) + 1);

Json input_json(const Schema& schema, const InputQueue& inputs, const InputQueue::Entry& entry) {
  Json input{{"kind", kind_names.at(static_cast<std::size_t>(entry.kind))}, {"player", entry.sender.player}};
  Json& values = input["values"] = Json::object();
  if (entry.kind == InputQueue::Kind::joined) values["account"] = inputs.joined(entry).account;
  if (entry.kind == InputQueue::Kind::round_trip) values["milliseconds"] = entry.number;
  if (entry.kind == InputQueue::Kind::edit) values[entry.code != 0 ? "destroys" : "entity"] = entry.number;
  if (entry.kind == InputQueue::Kind::job_ended) {
    values["outcome"] = host::job_outcome_names.at(entry.code);
    values["error"] = inputs.job_ended(entry).error;
  }
  const auto parts = inputs.parts(entry);
  const bool begins_with_account = entry.kind == InputQueue::Kind::joined && !parts.empty();
  for (const InputQueue::Part& part : parts.subspan(begins_with_account ? 1 : 0)) {
    if (part.type == InputQueue::text) continue;
    const Type& type = schema.types()[part.type];
    values[type.name] = part.size <= max_shown_table_bytes ? host::json_of(type, inputs.bytes(part)) : Json();
  }
  return input;
}

Json players_json(const host::RecordedRoom& recorded, Tick tick) {
  Json players = Json::array();
  for (const auto& [number, player] : recorded.players) {
    if (player.is_present_at(tick) && players.size() < max_listed_players)
      players.push_back({{"player", number}, {"account", player.account}});
  }
  return players;
}

}  // namespace

Json recording_json(const host::Deck& deck, const host::Room& room) {
  const InputQueue inputs = deck.last_inputs();
  Json listed = Json::array();
  for (const InputQueue::Entry& entry : inputs.entries()) {
    if (listed.size() < max_listed_inputs) listed.push_back(input_json(room.simulation().schema(), inputs, entry));
  }
  const host::Scout::Findings findings = deck.findings();
  return {{"first_tick", deck.recorded().first_tick},
          {"last_tick", deck.recorded().last_tick},
          {"reach", findings.reach},
          {"checked", findings.is_done},
          {"obstacle", findings.obstacle ? Json(*findings.obstacle) : Json()},
          {"seeking", deck.target() ? Json(*deck.target()) : Json()},
          {"seeks_slowly", !deck.uses_bookmarks()},
          {"speed", deck.speed()},
          {"players", players_json(deck.recorded(), room.current_tick())},
          {"input_count", inputs.entries().size()},
          {"inputs", std::move(listed)}};
}

}  // namespace tickflock::admin
