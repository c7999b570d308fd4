#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "protocol/wire/predicted_state.hpp"
#include "server/replication/rows.hpp"

namespace tickflock::replication {

/// Knows which entities each player predicts, and writes their state as protocol/wire/predicted_state.hpp describes.
class PredictedIndex {
 public:
  PredictedIndex(const Schema& schema, const Rows& rows) : schema_(schema), rows_(rows) {}

  /// These slots' entities may have come, gone or changed hands in this round. They have been seated.
  void update(std::span<const std::uint32_t> slots, Tick round);
  /// Into `bytes`. Several threads may call it at once.
  Bytes write(PlayerId player, Tick round, std::vector<std::uint8_t>& bytes);
  /// A player who has had too much to send; 0 if none has.
  [[nodiscard]] PlayerId overflowed() const { return overflowed_; }

 private:
  [[nodiscard]] PlayerId predictor_of(std::uint32_t slot) const;
  void write_entity(protocol::BitWriter& out, std::uint32_t slot, Tick age, std::uint64_t ordinal) const;

  const Schema& schema_;
  const Rows& rows_;
  /// Then by slot.
  std::unordered_map<PlayerId, std::map<std::uint32_t, protocol::Birth>> by_player_;
  std::unordered_map<std::uint32_t, PlayerId> by_slot_;
  std::atomic<PlayerId> overflowed_ = 0;
};

}  // namespace tickflock::replication
