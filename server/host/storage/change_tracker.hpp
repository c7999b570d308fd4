#pragma once

#include <map>

#include "server/host/storage/world_changes.hpp"

namespace tickflock::storage {

/// Finds what has changed in a simulation, at a cost that follows the changes and not the size of the world.
/// It starts from the world as it is then. What it returns is good until its next call.
class ChangeTracker {
 public:
  explicit ChangeTracker(sim::Simulation& simulation);

  /// Since the last take_all().
  [[nodiscard]] bool has_changes() const;
  [[nodiscard]] bool has_new_job() const;
  /// A save does not know who has retained an entity. So if any was, a rerun may put new ones in other slots.
  [[nodiscard]] bool may_rerun_with_other_ids() const { return had_owners_ && !recent_.lives.empty(); }

  /// Since the last call of either, for a checksum. The next take_all() has these too.
  const EntityChanges& take_recent();
  const WorldChanges& take_all();

 private:
  void copy_entities(ecs::detail::ChangeMarks& marks);
  void move_to_unsaved();
  void take_collectors();
  void take_match();

  const detail::Stage& stage_;
  detail::Imager imager_;
  ecs::detail::ChangeMarks& recent_;
  ecs::detail::ChangeMarks unsaved_;
  detail::SightMarks& sight_marks_;
  WorldChanges changes_;

  // As of the last take_all().
  std::vector<WorldChanges::Collector> collectors_;
  bool had_owners_ = false;
  std::uint64_t match_revision_ = 0;
  std::map<JobId, std::uint64_t> job_epochs_;
};

}  // namespace tickflock::storage
