#pragma once

#include <cstdint>
#include <optional>

namespace tickflock::client {

/// Which of the server's last 64 packets have arrived, and which of those were applied.
///
/// The server numbers its packets in order. The window keeps the newest number and two words of 64 bits, in which bit i
/// stands for the packet i places before the newest. A newer packet shifts both words up, and the oldest bits fall off:
///
///     packet     ... 96  97  98  99  100        newest = 100
///     place      ...  4   3   2   1   0
///     received   ...  1   1   0   1   1         98 is lost or late
///     applied    ...  1   0   0   1   1         97 came, but after a newer tick
///
/// Every acknowledgement carries `applied`, so each packet is acknowledged many times over and a lost acknowledgement
/// costs nothing. A packet that has left the window can no longer be told from a repeat, and is ignored.
class PacketWindow {
 public:
  static constexpr unsigned size = 64;

  /// Takes the low 32 bits of a packet's number. Gives its place, unless it is a repeat or too old.
  std::optional<unsigned> receive(std::uint32_t low_sequence);

  void begin_tick() { last_part_ = 0; }
  /// The packet at that place was applied. `parts` is the size of its tick in packets if it ends one, and otherwise 0.
  void mark_applied(unsigned place, std::uint16_t parts);
  /// Whether the packet that ends the tick has been applied, and every other of that tick too.
  [[nodiscard]] bool tick_is_whole() const;

  /// The same, and if so that tick is the last whole one from now on.
  bool settle_tick();
  /// How many packets before the one at this place the last whole tick ended. There may have been none.
  [[nodiscard]] std::int64_t since_whole(unsigned place) const {
    return static_cast<std::int64_t>(newest_ - place - last_whole_);
  }

  [[nodiscard]] std::uint64_t newest() const { return newest_; }
  [[nodiscard]] std::uint64_t applied() const { return applied_; }
  /// How many packets have arrived in all.
  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// How many were skipped by the newest.
  [[nodiscard]] std::uint64_t last_gap() const { return last_gap_; }

 private:
  void slide_to(std::uint64_t sequence);

  std::uint64_t newest_ = 0, received_ = 0, applied_ = 0, count_ = 0, last_gap_ = 0;
  /// The packet that ends the replica's tick, if it has come, and how many the tick has.
  std::uint64_t last_part_ = 0, parts_ = 0;
  /// The newest packet that has left the window without being applied.
  std::uint64_t last_missed_ = 0;
  std::uint64_t last_whole_ = 0;
};

}  // namespace tickflock::client
