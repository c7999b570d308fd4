#pragma once

#include <functional>
#include <vector>

#include "server/host/room/crew.hpp"
#include "server/host/room/roster.hpp"

namespace tickflock::host {

/// Has a room's peers receive and send in each tick. It passes over those at rest, and shares the others among a Crew.
///
/// A peer decrypts, takes acknowledgements, encodes, encrypts and sends without changing what any other peer is sent.
/// All else is done on the room's own thread, in the order of the sessions. So every client is sent the same bytes,
/// however many threads there are.
class Switchboard {
 public:
  /// With no crew, it works alone.
  Switchboard(const Roster& roster, Crew* crew);

  /// Before the tick `next`. `attend` is called for each session that may need anything, and for those with no peer.
  void receive(Tick next, Time now, const std::function<void(Session&)>& attend);
  /// To the clients of up to this version of the protocol.
  void send(Tick tick, std::uint16_t newest_version, Time now);

  [[nodiscard]] Traffic traffic() const;
  /// For the room's own thread.
  [[nodiscard]] flatbuffers::FlatBufferBuilder& builder() { return desks_[0].builder; }

 private:
  template <class IsBusy>
  void list_busy(IsBusy is_busy);
  [[nodiscard]] bool is_worth_sharing() const;
  /// Calls `work(desk, session)` for each that is listed as busy.
  template <class Work>
  void share_out(Work work);

  const Roster& roster_;
  Crew* crew_;
  /// The first is for working alone, and the others are for the members of the crew.
  std::vector<Peer::Desk> desks_;
  std::vector<Session*> busy_;
};

}  // namespace tickflock::host
