#pragma once

#include <string>
#include <tickflock/detail/input_queue.hpp>

#include "protocol/wire/inputs.hpp"

namespace tickflock::sim {

/// Queues a player's input for the next tick, which makes one Input entity with all of the game's input tables.
/// The server and a predicting client both do so through this, and so their systems read the same values.
void queue_input(const Schema& schema, const Sender& sender, const protocol::Input& input, detail::InputQueue& queue);

/// Why a game must not be handed this input; empty if it may be.
std::string check_input(const Schema& schema, const protocol::Input& input);

}  // namespace tickflock::sim
