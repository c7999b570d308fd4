#include "server/replication/patch_log.hpp"

#include "protocol/wire/patch.hpp"

namespace tickflock::replication {
namespace {

/// The most that a block takes for a patch's age and length.
constexpr std::size_t patch_overhead_bytes = 8;
/// Stands for "ever since the entity came", as long as the chunk has fewer versions than this.
constexpr std::uint32_t long_ago = 1U << 30U;

}  // namespace

void PatchLog::add(Key key, std::uint32_t version, Tick round, std::string_view before, std::string_view after) {
  const auto [place, is_new] = trails_.try_emplace(number_of(key));
  Trail& trail = place->second;
  if (is_new) trail.since = version - long_ago;
  trail.patches.push_back({version, round, protocol::make_patch(before, after)});
  trail.bytes += trail.patches.back().bytes.size() + patch_overhead_bytes;
  while (trail.bytes > after.size() || trail.patches.size() > protocol::max_patches) {
    trail.since = trail.patches.front().version;
    trail.bytes -= trail.patches.front().bytes.size() + patch_overhead_bytes;
    trail.patches.erase(trail.patches.begin());
  }
}

const PatchLog::Trail* PatchLog::find(Key key) const {
  const auto found = trails_.find(number_of(key));
  return found != trails_.end() ? &found->second : nullptr;
}

}  // namespace tickflock::replication
