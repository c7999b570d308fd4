#include "server/host/storage/recovery.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/host/room/failure.hpp"
#include "server/host/storage/change_tracker.hpp"
#include "server/host/storage/checksum.hpp"
#include "server/sim/nobody.hpp"

namespace tickflock::storage {
namespace {

/// A tick cannot be taken back, so the ticks before one that differs are run once more. They too may then differ.
constexpr int max_reruns = 2;

struct Rerun {
  /// How many ticks matched, and why the next did not.
  std::size_t matched = 0;
  std::optional<std::string> difference;
  /// After them, unless there is a difference.
  sim::State state;
};

Rerun rerun(const SavedRoom& saved, std::size_t count, const detail::GameDefinition& game, const std::string& room,
            const RoomSettings& settings) {
  const Translation translation(saved.schema, *game.schema);
  Rerun result;
  const auto failure = host::failure_of([&] {
    sim::Nobody nobody;
    sim::Simulation simulation(game, room, settings, nobody, nobody, sim::Bookmark{saved.state.simulation});
    detail::Stage& stage = simulation.stage();
    stage.inputs = saved.state.inputs;
    ChangeTracker changes(simulation);
    for (const SavedTick& tick : std::span(saved.ticks).first(count)) {
      result.difference = tick.problem;
      if (result.difference) return;
      while (stage.tick + 1 < tick.tick) simulation.step();
      stage.inputs = tick.inputs;
      simulation.step();
      if (checksum(changes.take_recent(), *game.schema, translation.stored()) != tick.checksum) {
        result.difference = "the world is not as it was";
        return;
      }
      ++result.matched;
    }
    simulation.capture(result.state);
  });
  if (failure) result.difference = "the game throws: " + *failure;
  return result;
}

std::string describe_loss(const SavedRoom& saved, std::size_t kept, const Rerun& first) {
  using Kind = detail::InputQueue::Kind;
  const auto lost = [&](Kind kind) {
    std::ptrdiff_t count = 0;
    for (const SavedTick& tick : std::span(saved.ticks).subspan(kept))
      count += std::ranges::count(tick.inputs.entries(), kind, &detail::InputQueue::Entry::kind);
    return count;
  };
  return fmt::format(
      "tick {} differs when it is run again, so the game has changed or is not deterministic: {}; the room goes back "
      "from tick {} to {}, without {} commands and {} joins",
      saved.ticks[std::min(first.matched, saved.ticks.size() - 1)].tick, first.difference.value_or(""),
      saved.ticks.back().tick, kept != 0 ? saved.ticks[kept - 1].tick : saved.state.simulation.tick,
      lost(Kind::command), lost(Kind::joined));
}

}  // namespace

Recovered recover(SavedRoom saved, const detail::GameDefinition& game, const std::string& room, RoomSettings settings) {
  settings.tick_rate = saved.state.tick_rate;
  settings.world_size = saved.state.world_size;
  settings.max_entities = saved.state.max_entities;
  std::optional<Rerun> first_failure;
  std::size_t kept = saved.ticks.size();
  for (int runs = 1; kept != 0; ++runs) {
    Rerun result = rerun(saved, kept, game, room, settings);
    if (!result.difference) {
      saved.state.simulation = std::move(result.state);
      saved.state.shown_until = saved.ticks[kept - 1].shown_until;
      saved.state.inputs.clear();
      break;
    }
    kept = runs < max_reruns ? result.matched : 0;
    if (!first_failure) first_failure = std::move(result);
  }
  saved.bring_sessions_to(kept, saved.state);
  const auto loss = first_failure ? std::optional(describe_loss(saved, kept, *first_failure)) : std::nullopt;
  if (loss) saved.state.shown_until = 0;
  return {std::move(saved.state), loss};
}

}  // namespace tickflock::storage
