#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <tickflock/bots.hpp>
#include <vector>

#include "client-sim/bots/movers/script.hpp"

namespace movers {

/// Each bot makes its movers, then sends them somewhere every two seconds.
struct Workload {
  const char* name = "";
  std::size_t bots = 10, movers = 10;
  /// What the server must be started with; a size of 0 takes any.
  float world_size = 0;
  std::size_t scatter = 0;
  /// A target is at least this far from each of the bot's movers, so that hardly any arrives.
  double min_trip = 0;
  /// If not 0: the bot keeps within this of a home of its own, and sees a square of `view` around that.
  double roam = 0;
  float view = 0;
  double verify_percent = 100;
};

/// The first is free play.
inline constexpr std::array<Workload, 5> workloads{{
    {},
    {"crowd", 100, 10, 256, 0, 32},
    {"sparse", 100, 2, 256, 19'800, 32},
    {"world", 500, 20, 1024, 0, 10, 32, 96},
    {"city", 2000, 25, 2048, 0, 10, 32, 96, 10},
}};

std::unique_ptr<tickflock::Behaviour> make_wanderer(const Workload& workload, std::size_t bot,
                                                    tickflock::Random random);
/// Makes `movers` at random first.
std::unique_ptr<tickflock::Behaviour> make_scripted(const std::vector<Click>& script, std::size_t movers,
                                                    std::size_t bot, tickflock::Random random);

}  // namespace movers
