#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <tickflock/detail/record.hpp>
#include <tickflock/input.hpp>
#include <vector>

namespace tickflock::detail {

/// The names and values of a room's listing, which must leave room in one packet for its options.
inline constexpr std::size_t max_listing_bytes = 256;
inline constexpr std::size_t max_listing_entries = 8;
/// Of a job's request, and of its result.
inline constexpr std::size_t max_job_bytes = std::size_t{1} << 20U;

/// Throws std::length_error for a request or a result that could not be read back whole.
void check_job_table(const Type& type, Bytes table);

struct PendingJob {
  PlayerId player = 0;
  std::size_t type = 0;
  std::vector<std::uint8_t> request;
  /// That of the room that first ran it; 0 until one has. It is the host's to set, and no game sees it.
  std::uint64_t epoch = 0;
};

/// What a game has said of its room. It is saved and recorded with the world.
struct MatchState {
  /// Goes up whenever the game says something. While it is 0, saves and checksums leave all this out.
  std::uint64_t revision = 0;
  std::size_t capacity = std::numeric_limits<std::size_t>::max();
  bool locked = false, running = false;
  /// Tells a match from the next, even if one tick ends the first and begins the second. It is not saved.
  std::uint64_t matches_begun = 0;
  TextMap listing;
  JobId last_job = 0;
  /// Those that have not ended.
  std::map<JobId, PendingJob> jobs;
};

}  // namespace tickflock::detail
