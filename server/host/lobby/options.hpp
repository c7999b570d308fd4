#pragma once

#include <tickflock/schema.hpp>
#include <vector>

#include "server/host/room/join.hpp"

// Options as people give them, checked against a game's schema. All of it throws BadValue.
namespace tickflock::host {

/// The game's table of this role. Empty if it has none.
std::vector<std::uint8_t> read_options(const Schema& schema, Role role, const TextMap& given);
/// From such a table of room options.
TextMap option_texts(const Schema& schema, Bytes table);

/// Each value of a room option in the spelling that option_texts() gives it. Other names are left as they are.
TextMap respell(const Schema& schema, TextMap given);

/// Reads the join options into their table, and lets a token's room and options count over the client's wishes.
void settle_options(const Schema& schema, JoinRequest& request);

}  // namespace tickflock::host
