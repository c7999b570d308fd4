#pragma once

#include <cstdint>
#include <memory>

#include "server/replication/courses.hpp"
#include "server/replication/encoder.hpp"
#include "server/replication/predicted_index.hpp"
#include "server/replication/seating.hpp"

namespace tickflock::replication {

/// One room's replication. The game's changes go into its log. When the tick ends it seats the entities that need it,
/// and wakes each Interest that holds a changed chunk.
class Replicator {
 public:
  struct Settings {
    double world_size, cell_size;
    unsigned tick_rate;
    /// Where chunks' versions begin, for tests of wrapping.
    std::uint32_t first_version = 0;
    /// How many threads may send at once, if that is more than one.
    unsigned helpers = 0;
  };

  /// Unless `as_lines`, it sends every point of a field with a tolerance too.
  Replicator(const Schema& schema, const Settings& settings, bool as_lines);

  [[nodiscard]] ChangeLog& log() { return log_; }
  [[nodiscard]] const ChangeLog& log() const { return log_; }
  [[nodiscard]] Grid& grid() { return grid_; }
  /// The main one, or with a number from 1 that of a helper.
  [[nodiscard]] Encoder& encoder(unsigned helper = 0) { return helper == 0 ? encoder_ : *helpers_[helper - 1]; }
  [[nodiscard]] const protocol::TextPool& texts() const { return log_.rows.texts; }
  /// Null unless the game predicts something.
  [[nodiscard]] PredictedIndex* predicted() const { return predicted_.get(); }
  [[nodiscard]] bool sends_lines() const { return courses_ != nullptr; }
  /// How many ticks it has ended.
  [[nodiscard]] Tick round() const { return log_.round(); }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const detail::Sight& sight() const { return *log_.rows.sight; }

  /// The Interests in it that have not been destroyed.
  std::size_t interest_count = 0;
  /// Has the blocks of the next tick measured, and is then cleared.
  bool wants_measuring = false;

 private:
  void end_tick();
  void withdraw_symbols();
  void seat_unsettled();
  void settle();
  void look_along_lines();
  void update_streak(Chunk& chunk);
  void announce_pace(Chunk& chunk) const;
  void announce(Chunk& chunk);

  const Schema& schema_;
  std::uint32_t history_depth_;
  ChangeLog log_;
  Grid grid_;
  Seating seating_;
  Encoder encoder_;
  std::vector<std::unique_ptr<Encoder>> helpers_;
  std::unique_ptr<PredictedIndex> predicted_;
  std::unique_ptr<Courses> courses_;
};

}  // namespace tickflock::replication
