#pragma once

#include <cstdint>
#include <memory>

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
  };

  Replicator(const Schema& schema, const Settings& settings);

  [[nodiscard]] ChangeLog& log() { return log_; }
  [[nodiscard]] Grid& grid() { return grid_; }
  [[nodiscard]] Encoder& encoder() { return encoder_; }
  [[nodiscard]] const protocol::TextPool& texts() const { return log_.rows.texts; }
  /// Null unless the game predicts something.
  [[nodiscard]] PredictedIndex* predicted() const { return predicted_.get(); }
  /// How many ticks it has ended.
  [[nodiscard]] Tick round() const { return log_.round(); }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const detail::Sight& sight() const { return *log_.rows.sight; }

 private:
  void end_tick();
  void withdraw_symbols();
  void settle();
  void update_streak(Chunk& chunk);
  void announce(Chunk& chunk);

  const Schema& schema_;
  std::uint32_t history_depth_;
  ChangeLog log_;
  Grid grid_;
  Seating seating_;
  Encoder encoder_;
  std::unique_ptr<PredictedIndex> predicted_;
};

}  // namespace tickflock::replication
