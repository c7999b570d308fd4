#pragma once

#include <array>
#include <span>
#include <vector>

#include "server/replication/rows.hpp"

namespace tickflock::replication {

/// The secrets of one chunk that one client is sent. Clients for whom this is equal get the same bytes.
struct Disclosure {
  /// For each of the game's secrets in turn, the seats whose entity has it and shows it to the client.
  std::span<const Seats> shown;
  /// The seats where that has changed since the client's baseline, and the components for which it has.
  Seats changed_seats = 0;
  std::uint64_t changed_components = 0;
};

/// Follows which secrets one client is sent, for each chunk by its handle.
///
/// When a secret comes or goes for a client, its entity is placed again for that client alone. The chunk's own history
/// shows nothing of it, so the other clients' blocks stay as they would have been.
class Disclosures {
 public:
  Disclosures(const Schema& schema, const Rows& rows);

  /// The handle has begun to stand for this chunk. Says whether the client is sent any of its secrets.
  bool begin_use(std::uint32_t handle, const Chunk& chunk, const detail::Viewer& viewer);
  /// Looks at these seats again, and says whether anything differs. If so, the chunk must have a new version in this
  /// tick.
  bool review(std::uint32_t handle, const Chunk& chunk, Seats seats, const detail::Viewer& viewer);
  /// For a client that is `age` versions behind. Nothing if it is sent what everyone is.
  [[nodiscard]] std::optional<Disclosure> find(std::uint32_t handle, const Chunk& chunk, std::uint32_t age) const;

 private:
  struct Change {
    std::uint32_t version = 0;
    /// None if there has been no such change.
    Seats seats = 0;
    std::uint64_t components = 0;
  };
  /// A chunk's last few, newest first. The last stands for the earlier ones too, which costs a client that is so far
  /// behind a few more bytes. They are read in every tick, so they are not kept behind a pointer.
  using Changes = std::array<Change, 6>;

  static void remember(Changes& changes, const Change& change, const Chunk& chunk);

  [[nodiscard]] std::span<Seats> shown(std::uint32_t handle) {
    return std::span(shown_).subspan(handle * count_, count_);
  }

  const Schema& schema_;
  const Rows& rows_;
  /// Of the game's secrets.
  std::size_t count_;
  std::vector<Seats> shown_;
  std::vector<Changes> changes_;
};

}  // namespace tickflock::replication
