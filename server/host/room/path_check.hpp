#pragma once

#include <cstddef>
#include <cstdint>
#include <tickflock/basics.hpp>

#include "protocol/base/ring.hpp"
#include "protocol/wire/constants.hpp"

namespace tickflock::host {

/// Notices a path that loses every packet above some size, as some tunnels do.
///
/// It follows only the packets that are larger than any known to have arrived, so on an ordinary path it soon has
/// nothing to do. Random loss lets one of those through before long. If several acknowledgements in a row report such a
/// packet lost, the path is narrow, and the connection keeps to small packets from then on. A block cannot be cut, so
/// one that is too large for those still goes whole. If these keep being lost too, the path is blocked.
class PathCheck {
 public:
  /// With its headers this fits the 576 bytes that every IPv4 host must take.
  static constexpr std::size_t small_packet_bytes = 508;

  explicit PathCheck(std::uint64_t first_sequence) : newest_(first_sequence - 1) {}

  void sent(std::uint64_t sequence, std::size_t bytes) {
    if (bytes > proven_bytes_ && unproven_.size() < max_followed) unproven_.push({sequence, bytes});
  }
  /// Bit i of `applied` stands for packet `newest` - i, and `received` counts all that have arrived. A client that is
  /// still reading its welcome or its symbols, or lacks a tick that is relied on, applies nothing. Then only that count
  /// can tell.
  void acknowledged(std::uint64_t newest, std::uint64_t applied, std::uint64_t received, bool could_apply, Time now);

  [[nodiscard]] std::size_t packet_bytes() const { return narrow_ ? small_packet_bytes : protocol::max_packet_bytes; }
  [[nodiscard]] bool blocked() const { return losses_ >= losses_when_blocked; }
  /// The size of the last packet that it knows to be lost.
  [[nodiscard]] std::size_t lost_bytes() const { return lost_bytes_; }

 private:
  static constexpr std::size_t max_followed = 256;
  static constexpr unsigned losses_when_narrow = 6, losses_when_blocked = 30;
  /// A route can change, so what was proven is forgotten this often.
  static constexpr auto proof_life = std::chrono::seconds(5);

  struct Sent {
    std::uint64_t sequence;
    std::size_t bytes;
  };

  void prove(std::size_t bytes, Time now);

  /// As of the last acknowledgement.
  std::uint64_t newest_, received_ = 0;
  std::size_t proven_bytes_ = small_packet_bytes, lost_bytes_ = 0;
  Time proven_at_;
  unsigned losses_ = 0;
  bool narrow_ = false;
  protocol::Ring<Sent> unproven_;
};

}  // namespace tickflock::host
