#include "server/host/room/path_check.hpp"

namespace tickflock::host {

void PathCheck::acknowledged(std::uint64_t newest, std::uint64_t applied, Time now) {
  if (losses_ == 0 && now - proven_at_ >= proof_life) proven_bytes_ = small_packet_bytes;
  bool reports_a_loss = false;
  for (; !unproven_.empty() && unproven_.front().sequence <= newest; unproven_.pop()) {
    const auto [sequence, bytes] = unproven_.front();
    const std::uint64_t place = newest - sequence;
    const bool arrived = place == 0 || (place < 64 && ((applied >> place) & 1U) != 0);
    if (bytes <= proven_bytes_) continue;
    if (arrived) {
      proven_bytes_ = bytes;
      proven_at_ = now;
      if (bytes >= lost_bytes_) losses_ = 0;
    } else {
      lost_bytes_ = bytes;
      reports_a_loss = true;
    }
  }
  if (reports_a_loss && lost_bytes_ > proven_bytes_) ++losses_;
  narrow_ = narrow_ || losses_ >= losses_when_narrow;
}

}  // namespace tickflock::host
