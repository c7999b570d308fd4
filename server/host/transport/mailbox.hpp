#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "server/host/room/transport.hpp"

namespace tickflock::host {

/// Carries one connection's packets from a network thread to its room. Being bounded for each connection, it lets a
/// client that floods crowd out only itself.
class Mailbox {
 public:
  static constexpr std::size_t max_packets = 64;

  /// False if it is full.
  bool put(Bytes packet, Time arrival) {
    const std::lock_guard lock(mutex_);
    if (arriving_.entries.size() >= max_packets) return false;
    arriving_.bytes.resize((arriving_.bytes.size() + 7) / 8 * 8);
    arriving_.entries.push_back({arriving_.bytes.size(), packet.size(), arrival});
    arriving_.bytes.insert(arriving_.bytes.end(), packet.begin(), packet.end());
    waiting_.store(true, std::memory_order_relaxed);
    return true;
  }

  /// Gives those that were there at the first call, then nothing once.
  std::optional<Transport::Packet> take() {
    if (next_ == 0) {
      if (!waiting_.load(std::memory_order_relaxed)) return std::nullopt;
      const std::lock_guard lock(mutex_);
      waiting_.store(false, std::memory_order_relaxed);
      taken_.bytes.clear();
      taken_.entries.clear();
      std::swap(arriving_, taken_);
    }
    if (next_ == taken_.entries.size()) {
      next_ = 0;
      return std::nullopt;
    }
    const Entry& entry = taken_.entries[next_++];
    return Transport::Packet{Bytes(taken_.bytes).subspan(entry.offset, entry.size), entry.arrival};
  }

  [[nodiscard]] const std::atomic<bool>& waiting() const { return waiting_; }

 private:
  struct Entry {
    std::size_t offset, size;
    Time arrival;
  };
  struct Packets {
    std::vector<std::uint8_t> bytes;
    std::vector<Entry> entries;
  };

  std::atomic<bool> waiting_ = false;
  std::size_t next_ = 0;
  std::mutex mutex_;
  Packets arriving_, taken_;
};

}  // namespace tickflock::host
