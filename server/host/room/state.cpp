// Taking a room's state, and carrying on from it.
#include "server/host/room/room.hpp"

namespace tickflock::host {

void Room::capture(RoomState& state) const {
  simulation_.capture(state.simulation);
  state.last_player = last_player_;
  state.last_arrival = last_arrival_;
  state.inputs = simulation_.stage().inputs;
  state.tick_rate = settings_.tick_rate;
  state.world_size = settings_.world_size;
  state.sessions.clear();
  for (const auto& [player, session] : sessions_) {
    if (session.ending) {
      state.inputs.add(detail::InputQueue::Kind::left, {player, ++state.last_arrival, 0});
      continue;
    }
    const auto& waiting = session.notices.waiting();
    state.sessions.push_back(
        {player,
         session.key,
         session.account,
         session.last_command,
         session.notices.delivered(),
         {waiting.begin(), waiting.end()},
         epoch_,
         session.restored && !session.restored->resumed ? session.restored->common_notice : session.notices.last()});
  }
}

void Room::restore(const RoomState& state) {
  last_player_ = state.last_player;
  last_arrival_ = state.last_arrival;
  simulation_.stage().inputs = state.inputs;
  for (const SessionState& saved : state.sessions) {
    Session& session = add_session(saved.player, saved.key, saved.account);
    session.last_command = saved.last_command;
    session.notices = Notices(saved.notices_delivered);
    for (const auto& message : saved.notices) session.notices.add(message);
    session.restored = {saved.epoch, session.notices.last(), saved.common_notice};
  }
  simulation_.announce_restore();
  counters_.sessions += sessions_.size();
}

}  // namespace tickflock::host
