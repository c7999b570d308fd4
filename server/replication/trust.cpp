#include "server/replication/trust.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "protocol/wire/bits.hpp"

namespace tickflock::replication {
namespace {

/// Each tick's share in the mean. One loss then calls for a repeat during the next 900 ticks with news.
constexpr double loss_smoothing = 1.0 / 256;
/// Up to these losses a change is repeated 0, 1, 2 and 3 times. All are then lost in under 1 of 1,000 ticks.
constexpr std::array most_loss_for_repeats{0.0001, 0.012, 0.08, 0.16};
/// How many packets an acknowledgement tells of.
constexpr std::uint64_t window = 64;

}  // namespace

std::optional<std::size_t> Trust::repeats() const {
  const auto* enough = std::ranges::lower_bound(most_loss_for_repeats, loss_);
  if (enough == most_loss_for_repeats.end()) return std::nullopt;
  return static_cast<std::size_t>(enough - most_loss_for_repeats.begin());
}

std::optional<std::uint64_t> Trust::note_whole_tick(std::uint64_t first_sequence, std::uint64_t last_sequence) {
  first_at_stake_ = std::min(first_at_stake_, first_sequence);
  loss_ -= loss_ * loss_smoothing;
  const std::optional<std::size_t> wanted = repeats();
  if (!wanted) return std::nullopt;
  waiting_.push(last_sequence);
  if (waiting_.size() <= *wanted) return std::nullopt;
  waiting_.pop(waiting_.size() - *wanted - 1);
  presumed_ = waiting_.front();
  waiting_.pop();
  return presumed_;
}

// A lost packet alone undoes nothing, since its repeats may have come. If none has, the client skips the next packet.
// The newest that it names has arrived, so if that is not applied it was skipped.
bool Trust::acknowledge(std::uint64_t newest, std::uint64_t applied) {
  if (newest <= newest_acknowledged_) return true;
  const std::uint64_t first = std::max(first_at_stake_, std::exchange(newest_acknowledged_, newest) + 1);
  const std::uint64_t count = first <= newest ? newest - first + 1 : 0;
  const bool keeps_up = count == 0 || (count <= window && (applied & 1U) != 0);
  while (!waiting_.empty() && (waiting_.front() <= newest || !keeps_up)) waiting_.pop();
  loss_ += loss_smoothing * (keeps_up ? std::popcount(protocol::low_bits(~applied, static_cast<unsigned>(count))) : 1);
  if (!keeps_up) first_at_stake_ = never;
  return keeps_up;
}

}  // namespace tickflock::replication
