#pragma once

#include <optional>
#include <vector>

#include "server/sim/simulation.hpp"

namespace tickflock::storage {

/// The values that some entities have of one component.
struct Rows {
  ecs::detail::SparseSlots slots;
  detail::FieldValues fields;
};

/// What has become of a Game context's entities. stored.fbs explains the parts, under Changes.
struct EntityChanges {
  struct Component {
    [[nodiscard]] bool empty() const { return set.slots.empty() && unset.empty() && removed.slots.empty(); }

    Rows set;
    ecs::detail::SparseSlots unset;
    Rows removed;
  };

  std::uint64_t random = 0;
  ecs::detail::Lives lives;
  /// One for each of the schema's types.
  std::vector<Component> components;
};

/// All that leads from one sim::State to a later one, but for its tick.
struct WorldChanges {
  struct Collector {
    friend bool operator==(const Collector&, const Collector&) = default;

    std::string name;
    ecs::detail::SparseSlots slots;
  };

  EntityChanges entities;
  /// Nothing if it is the same, and likewise below.
  std::optional<std::vector<Collector>> collectors;
  detail::SightMarks sight_marks;
  detail::SightImage sight;
  /// It has only the jobs that are new, or have another epoch.
  std::optional<detail::MatchState> match;
  std::vector<JobId> ended_jobs;
};

}  // namespace tickflock::storage
