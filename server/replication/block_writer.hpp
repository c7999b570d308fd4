#pragma once

#include <array>

#include "server/replication/disclosures.hpp"

namespace tickflock::replication {

/// Writes one block at a time, as protocol/wire/block.hpp lays it out.
class BlockWriter {
 public:
  /// A chunk's entities, and the set of seats in front of them. Only a lone chunk's block can be longer.
  static constexpr std::size_t max_block_bytes = detail::small_entity_bytes + 16;

  /// What a block is to be written for.
  struct Request {
    Chunk& chunk;
    /// How many versions behind the client is; 0 if it has none.
    std::uint32_t age;
    /// Null for a client that is sent no secret.
    const Disclosure* secrets;
    Tick round;
    /// Unless it is empty, this gets the bits that each replicated component's values take.
    std::span<std::uint32_t> component_bits = {};
  };

  BlockWriter(const Schema& schema, const Rows& rows, std::uint32_t history_depth)
      : schema_(schema), rows_(rows), history_depth_(history_depth) {}

  /// The room that write() may need.
  [[nodiscard]] std::size_t room_for(const Chunk& chunk) const;
  /// Returns the block's size, which is 0 if nothing that the client may see has changed.
  std::size_t write(const Request& request, std::uint8_t* to);

 private:
  std::size_t write_full(const Request& request, std::uint8_t* to) const;
  std::size_t write_placed_again(const Request& request, std::uint8_t* to) const;
  std::size_t write_delta(const Request& request, std::uint8_t* to);
  void sum_history(Chunk& chunk, std::uint32_t age);
  void add_drift(Chunk& chunk, std::uint32_t age);
  [[nodiscard]] Seats seats_shown(const Request& request, std::size_t component) const;
  void write_placed(protocol::BitWriter& out, const Request& request, Seats placed, bool is_held) const;
  void write_changed(protocol::BitWriter& out, const Request& request, Seats seats, const Type& type,
                     std::size_t at) const;
  /// `is_held` says that the client has this field of this entity, as it was at its baseline or later.
  void write_value(protocol::BitWriter& out, const Request& request, const Field& field, PatchLog::Key key,
                   bool is_held) const;
  void write_bytes(protocol::BitWriter& out, const Request& request, const Field& field, PatchLog::Key key,
                   bool is_held) const;
  bool write_patches(protocol::BitWriter& out, const Request& request, PatchLog::Key key) const;

  const Schema& schema_;
  const Rows& rows_;
  std::uint32_t history_depth_;
  // What changed since the baseline of the block being written, laid out as in a History.
  std::array<Seats, 2 + detail::max_replicated_components> seats_{};
  std::array<std::uint32_t, 2 * detail::max_replicated_fields> travel_{};
};

}  // namespace tickflock::replication
