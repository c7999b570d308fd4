#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "client-sim/core/replica_data.hpp"
#include "protocol/wire/block.hpp"
#include "protocol/wire/constants.hpp"

namespace tickflock::client {

/// Applies blocks to a replica. Ticks must never go backwards.
///
/// An entity whose seat is vacated has *departed*. It may be gone, or it may have moved to a chunk whose block has not
/// come yet. A whole tick settles that. A slow link may bring no whole tick for minutes, so there the client asks the
/// server. A server of protocol version 1 cannot be asked, and the entity is given up after a while.
class Decoder {
 public:
  explicit Decoder(detail::ReplicaData& data) : data_(data) {}

  /// Begins a connection. The entities that the replica holds count as departed until the server sends them again.
  void restart(Tick tick, unsigned tick_rate, unsigned send_rate, std::uint16_t version);
  /// Removes every entity.
  void clear();

  [[nodiscard]] bool add_symbol(std::string_view text);
  /// False if the bytes make no sense, after which the connection cannot go on. `tick` is the one that they are of.
  /// That is the replica's, unless they came in the stream.
  [[nodiscard]] bool apply(Bytes state, Tick tick);
  /// Moves every entity along its lines, once the replica holds its tick whole.
  void follow_lines();
  /// The same through each tick before this one, for which the server sent nothing since it had no news.
  void follow_lines_until(Tick tick);
  /// What was wrong with the blocks.
  [[nodiscard]] const char* problem() const { return problem_; }

  /// Removes the departed entities that can no longer be waited for.
  void remove_departed();
  /// The departed entities to ask about now. They take turns.
  [[nodiscard]] std::vector<std::uint64_t> take_missing();
  /// The server says that the client could not see this entity at that tick.
  void remove_gone(ecs::EntityId id, Tick tick);

 private:
  struct Chunk {
    protocol::Seats occupied = 0;
    /// Of its last block.
    Tick tick = 0;
    std::array<std::uint32_t, protocol::seats_per_chunk> rows{};
  };

  /// Keeps the first problem, and returns false.
  bool reject(const char* problem);
  void forget_connection();
  bool apply_block(protocol::BitReader& in, std::uint32_t handle);
  bool place(protocol::BitReader& in, std::uint32_t handle, std::uint32_t seat);
  bool apply_changes(protocol::BitReader& in, std::uint32_t handle, protocol::Seats staying);
  bool change_field(protocol::BitReader& in, const Chunk& chunk, protocol::Seats seats, const Type& type,
                    std::size_t at, std::span<std::uint64_t> changed);
  bool change_lines(protocol::BitReader& in, const Chunk& chunk, protocol::Seats seats, const Type& type);
  /// Returns a bit for each component that this changes.
  std::uint64_t move_along_lines(std::uint32_t index);
  /// `held` is the field's word as the chunk has it, if it has that field of that entity.
  bool read_value(protocol::BitReader& in, const Field& field, const Chunk& chunk, const detail::Word* held,
                  detail::Word& word);
  bool read_bytes(protocol::BitReader& in, const Field& field, const Chunk& chunk, const detail::Word* held,
                  detail::Word& word);
  bool read_patches(protocol::BitReader& in, const Field& field, const Chunk& chunk, detail::Word held);
  void vacate(std::uint32_t handle, std::uint32_t seat);
  void unseat(std::uint32_t index);
  void announce(std::uint32_t index, std::uint64_t components);

  detail::ReplicaData& data_;
  /// By pointer, so that a high handle costs little.
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::vector<std::uint32_t> departed_;
  std::vector<detail::Word> symbols_;
  std::vector<detail::Line> placed_lines_;
  std::string text_, patch_;
  /// Of the blocks that are being applied.
  Tick tick_ = 0;
  std::uint64_t patched_bytes_ = 0;
  bool can_ask_ = false;
  const char* problem_ = nullptr;
};

}  // namespace tickflock::client
