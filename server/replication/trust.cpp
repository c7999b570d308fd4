#include "server/replication/trust.hpp"

#include <algorithm>
#include <array>

#include "protocol/wire/bits.hpp"

namespace tickflock::replication {
namespace {

/// Each tick's share in the mean. One loss then calls for a repeat during the next 900 ticks with news.
constexpr double loss_smoothing = 1.0 / 256;
/// Up to these losses a change is repeated 0, 1 and 2 times. All its packets are then lost in about 1 of 10,000 cases.
constexpr std::array most_loss_for_repeats{0.0001, 0.006, 0.05};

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
  relied_on_ = waiting_.front();
  waiting_.pop();
  return relied_on_;
}

bool Trust::acknowledge(std::uint64_t newest, std::uint64_t applied) {
  if (newest <= newest_acknowledged_) return true;
  const std::uint64_t first = std::max(first_at_stake_, std::exchange(newest_acknowledged_, newest) + 1);
  const std::uint64_t count = first <= newest ? newest - first + 1 : 0;
  const bool has_all = count <= 64 && protocol::low_bits(~applied, static_cast<unsigned>(count)) == 0;
  while (!waiting_.empty() && (waiting_.front() <= newest || !has_all)) waiting_.pop();
  if (relied_on_ <= newest || !has_all) relied_on_ = 0;
  if (has_all) return true;
  first_at_stake_ = never;
  loss_ += loss_smoothing;
  return false;
}

}  // namespace tickflock::replication
