#pragma once

#include <cstdint>
#include <string>
#include <tickflock/room_settings.hpp>
#include <vector>

#include "protocol/base/ring.hpp"
#include "protocol/wire/inputs.hpp"
#include "protocol/wire/messages.hpp"
#include "server/host/room/counters.hpp"

namespace tickflock::host {

/// Keeps one connection's inputs until their ticks, and gives the game exactly one in each.
///
/// A tick's input is fixed by the first packet that has it. So sending more often, or sending it again with other
/// values, changes nothing. An input for the far future is ignored, and one for the distant past is never applied.
class InputBuffer {
 public:
  InputBuffer(const Schema& schema, const RoomSettings& settings);

  /// Takes in a packet's inputs. `next` is the tick that runs at `now`. Returns what is wrong with them, or nothing.
  [[nodiscard]] std::string receive(const wire::ClientPacket& packet, Time arrival, Tick next, Time now);
  /// What to apply in this tick, whether or not its own input has come. It is also counted in `room`.
  [[nodiscard]] protocol::Input take(Tick tick, Time now, Duration round_trip, InputCounts& room);

  /// What the client steers its clock by.
  [[nodiscard]] wire::InputReport report() const;
  [[nodiscard]] const InputCounts& counts() const { return counts_; }
  /// How many ticks the recent inputs have waited here.
  [[nodiscard]] double depth() const { return depth_; }

 private:
  struct Arrived {
    protocol::Input input;
    Time arrival;
  };
  struct Press {
    Tick tick;
    std::size_t place;
    detail::Word word;
    friend bool operator==(const Press&, const Press&) = default;
  };

  [[nodiscard]] bool is_stale(Tick sampled, Tick now) const { return sampled + hold_ticks_ < now; }
  void hold(const Arrived& arrived);
  void spend_presses(protocol::Input& input);
  [[nodiscard]] double believable_sight(Tick tick, Time now, Duration round_trip) const;
  void count(Tick tick, Time now, InputCounts& room);

  const Schema& schema_;
  const RoomSettings& settings_;
  protocol::Input::Words idle_;
  Tick hold_ticks_;

  /// In order of tick.
  protocol::Ring<Arrived> waiting_;
  /// The newest whose tick has come, without its presses.
  Arrived held_;
  /// Those that have not counted yet, oldest first.
  std::vector<Press> presses_;
  std::vector<protocol::Input> decoded_;

  Tick newest_ = 0;
  /// Ticks are counted from this one, or from an earlier one whose input was in time.
  Tick counted_from_ = 0;
  /// How long before its tick the newest came. It is below zero if that was late.
  Duration earliness_{};
  InputCounts counts_;
  double depth_ = 0;
};

}  // namespace tickflock::host
