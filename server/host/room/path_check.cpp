#include "server/host/room/path_check.hpp"

#include <algorithm>
#include <utility>

namespace tickflock::host {

void PathCheck::prove(std::size_t bytes, Time now) {
  proven_bytes_ = std::max(proven_bytes_, bytes);
  proven_at_ = now;
  if (bytes >= lost_bytes_) losses_ = 0;
}

void PathCheck::acknowledged(std::uint64_t newest, std::uint64_t applied, std::uint64_t received, bool could_apply,
                             Time now) {
  const std::uint64_t sent = newest - std::exchange(newest_, newest);
  const std::uint64_t arrived = received - std::exchange(received_, received);
  if (losses_ == 0 && now - proven_at_ >= proof_life) proven_bytes_ = small_packet_bytes;

  std::uint64_t doubted = 0;
  std::size_t smallest_doubted = protocol::max_packet_bytes;
  for (; !unproven_.empty() && unproven_.front().sequence <= newest; unproven_.pop()) {
    const auto [sequence, bytes] = unproven_.front();
    const std::uint64_t place = newest - sequence;
    if (bytes <= proven_bytes_) continue;
    if (place == 0 || (place < 64 && ((applied >> place) & 1U) != 0)) {
      prove(bytes, now);
    } else {
      ++doubted;
      smallest_doubted = std::min(smallest_doubted, bytes);
      lost_bytes_ = bytes;
    }
  }
  if (doubted == 0) return;
  const bool more_arrived_than_the_others = arrived > sent - doubted;
  if (!could_apply && more_arrived_than_the_others) prove(lost_bytes_ = smallest_doubted, now);
  if (lost_bytes_ > proven_bytes_) ++losses_;
  narrow_ = narrow_ || losses_ >= losses_when_narrow;
}

}  // namespace tickflock::host
