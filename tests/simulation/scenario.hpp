#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace tickflock::simulation {

/// How many of each fault and action a run had, by name.
using Tally = std::map<std::string, std::uint64_t>;

/// Plays the mover game under the faults that this seed chooses. Throws std::runtime_error at the first broken promise.
void run_seed(std::uint64_t seed, Tally& tally);
/// Likewise for a real-time game, with inputs and prediction.
void run_racing_seed(std::uint64_t seed, Tally& tally);
/// And for one with lists, entities larger than a packet, and changes in who sees what.
void run_trading_seed(std::uint64_t seed, Tally& tally);
/// And for one that is saved, with crashes and failures at every kind of write.
void run_crashing_seed(std::uint64_t seed, Tally& tally);

}  // namespace tickflock::simulation
