#include "server/host/room/switchboard.hpp"

namespace tickflock::host {
namespace {

/// A thread takes at least this many sessions at a time. Waking another costs about as much as sending to that many.
constexpr std::size_t sessions_per_batch = 16;

void send_to(Peer::Desk& desk, Session& session, Tick tick, Time now) {
  ClientProfile* profile = session.peer->profile();
  const Time start = profile != nullptr ? Clock::now() : Time();
  session.notices.pump(session.peer->outgoing());
  if (session.peer->inputs() != nullptr)
    session.peer->allow_prediction(!session.is_spectator() && tick >= session.first_tick);
  session.peer->send(desk, tick, session.last_command, session.checksum, now);
  session.checksum.reset();
  if (profile != nullptr) profile->busy += Clock::now() - start;
}

}  // namespace

Switchboard::Switchboard(const Roster& roster, Crew* crew)
    : roster_(roster), crew_(crew), desks_(1 + (crew != nullptr ? crew->size() : 0)) {
  for (unsigned at = 0; at < desks_.size(); ++at) desks_[at].helper = at;
}

// Three steps ahead, since a session leads to its peer, and that to its doorbell.
template <class IsBusy>
void Switchboard::list_busy(IsBusy is_busy) {
  constexpr std::size_t step = 6;
  const std::span<Session* const> all = roster_.listed();
  busy_.clear();
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (at + (3 * step) < all.size()) {
      replication::fetch(all[at + (3 * step)]);
      replication::fetch(&all[at + (3 * step)]->notices);
      if (const Peer* later = all[at + (2 * step)]->peer.get()) later->prefetch_rest();
      if (const Peer* sooner = all[at + step]->peer.get()) sooner->prefetch_doorbell();
    }
    if (is_busy(*all[at])) busy_.push_back(all[at]);
  }
}

bool Switchboard::is_worth_sharing() const { return crew_ != nullptr && busy_.size() > sessions_per_batch; }

template <class Work>
void Switchboard::share_out(Work work) {
  const auto work_on_range = [&](unsigned member, std::size_t first, std::size_t last) {
    for_each_session(std::span(busy_).subspan(first, last - first),
                     [&](Session& session) { work(desks_[1 + member], session); });
  };
  crew_->share_out(busy_.size(), sessions_per_batch, std::ref(work_on_range));
}

void Switchboard::receive(Tick next, Time now, const std::function<void(Session&)>& attend) {
  list_busy([&](const Session& session) {
    return !session.peer || !session.is_settled || session.peer->may_have_to_listen(now);
  });
  const auto receive_for = [&](Peer::Desk& desk, Session& session) {
    if (session.peer) session.peer->receive(desk, next, now);
  };
  const bool is_shared = is_worth_sharing();
  if (is_shared) share_out(receive_for);
  for_each_session(busy_, [&](Session& session) {
    if (!is_shared) receive_for(desks_[0], session);
    attend(session);
  });
}

void Switchboard::send(Tick tick, std::uint16_t newest_version, Time now) {
  list_busy([&](Session& session) {
    if (!session.peer || session.peer->version() > newest_version) return false;
    if (session.notices.bytes() == 0 && session.peer->is_at_rest(tick, now)) return false;
    if (session.peer->interest().has_request()) session.peer->move_view(now);
    return true;
  });
  const auto send_for = [&](Peer::Desk& desk, Session& session) { send_to(desk, session, tick, now); };
  if (is_worth_sharing()) return share_out(send_for);
  for_each_session(busy_, [&](Session& session) { send_for(desks_[0], session); });
}

Traffic Switchboard::traffic() const {
  Traffic sum;
  for (const Peer::Desk& desk : desks_) sum += desk.traffic;
  return sum;
}

}  // namespace tickflock::host
