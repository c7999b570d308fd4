#include "client-sim/core/packet_window.hpp"

#include <bit>

#include "protocol/base/assert.hpp"
#include "protocol/wire/messages.hpp"

namespace tickflock::client {

std::optional<unsigned> PacketWindow::receive(std::uint32_t low_sequence) {
  // The numbers begin a whole wrap up, so that a packet older than the first one cannot take them below zero.
  if (count_ == 0) newest_ = (std::uint64_t{1} << 32U) + low_sequence - 1;
  const std::uint64_t sequence = protocol::expand(low_sequence, newest_);
  if (sequence > newest_) slide_to(sequence);

  const std::uint64_t place = newest_ - sequence;
  if (place >= size) return std::nullopt;
  const std::uint64_t bit = std::uint64_t{1} << place;
  if ((received_ & bit) != 0) return std::nullopt;
  received_ |= bit;
  ++count_;
  return static_cast<unsigned>(place);
}

void PacketWindow::slide_to(std::uint64_t sequence) {
  const std::uint64_t ahead = sequence - newest_;
  if (ahead >= size) {
    last_missed_ = sequence - size;
    received_ = applied_ = 0;
  } else {
    const std::uint64_t falling_off = ~(~std::uint64_t{0} >> ahead);
    const std::uint64_t missed = falling_off & ~applied_;
    if (missed != 0) last_missed_ = newest_ - static_cast<unsigned>(std::countr_zero(missed));
    received_ <<= ahead;
    applied_ <<= ahead;
  }
  newest_ = sequence;
  last_gap_ = ahead - 1;
}

void PacketWindow::mark_applied(unsigned place, std::uint16_t parts) {
  TICKFLOCK_ASSERT(place < size);
  applied_ |= std::uint64_t{1} << place;
  if (parts == 0 || newest_ - place <= last_part_) return;
  last_part_ = newest_ - place;
  parts_ = parts;
}

bool PacketWindow::settle_tick() {
  const bool is_whole = tick_is_whole();
  if (is_whole) last_whole_ = last_part_;
  return is_whole;
}

bool PacketWindow::tick_is_whole() const {
  if (last_part_ == 0 || newest_ - last_part_ >= size) return false;
  const std::uint64_t place = newest_ - last_part_;
  const auto applied_in_a_row = static_cast<std::uint64_t>(std::countr_one(applied_ >> place));
  if (applied_in_a_row >= parts_) return true;
  // A tick may be longer than the window. Then none of its packets that fell off may have been missed.
  const bool reaches_the_edge = place + applied_in_a_row == size;
  return reaches_the_edge && last_missed_ <= last_part_ - parts_;
}

}  // namespace tickflock::client
