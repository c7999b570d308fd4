// The part of the C API that deals with the lobby.
#include "client-sim/c/handle.hpp"

using namespace tickflock;

static_assert(TICKFLOCK_MATCH_LIST == 1 + static_cast<int>(Matchmaking::Kind::list));

namespace {

/// False if the last name has no value.
bool read_texts(const char* const* texts, TextMap& pairs) {
  for (; texts != nullptr && texts[0] != nullptr; texts += 2) {
    if (texts[1] == nullptr) return false;
    pairs.emplace(texts[0], texts[1]);
  }
  return true;
}

}  // namespace

std::string c::read_lobby_options(const tickflock_options& options, ClientOptions& own) {
  Matchmaking match;
  if (!read_texts(options.room_options, match.options) || !read_texts(options.join_options, own.join_options))
    return "options need a value after each name";
  if (options.match < TICKFLOCK_MATCH_BY_NAME || options.match > TICKFLOCK_MATCH_LIST)
    return "match must be from TICKFLOCK_MATCH_BY_NAME to TICKFLOCK_MATCH_LIST";
  own.spectator = options.spectator != 0;
  if (options.party != nullptr) match.party = options.party;
  match.party_size = std::max(options.party_size, 1U);
  if (options.match == TICKFLOCK_MATCH_BY_NAME)
    return match.options.empty() && match.party.empty() ? "" : "room_options and party need a kind of match";
  match.kind = static_cast<Matchmaking::Kind>(options.match - 1);
  own.match = std::move(match);
  return {};
}

const tickflock_room* tickflock_get_room(tickflock_client* client, uint32_t index) {
  if (client == nullptr || index >= client->session.room_list.rooms.size()) return nullptr;
  const ListedRoom& from = client->session.room_list.rooms[index];
  std::vector<const char*>& texts = client->room_texts;
  texts.clear();
  for (const TextMap* pairs : {&from.options, &from.listing}) {
    for (const auto& [name, value] : *pairs) {
      texts.push_back(name.c_str());
      texts.push_back(value.c_str());
    }
    texts.push_back(nullptr);
  }
  client->room = {from.name.c_str(),
                  static_cast<std::uint32_t>(from.players),
                  static_cast<std::uint32_t>(from.capacity),
                  from.locked ? 1 : 0,
                  texts.data(),
                  &texts[(2 * from.options.size()) + 1]};
  return &client->room;
}
