#include "server/host/room/roster.hpp"

#include <spdlog/spdlog.h>

#include <limits>

#include "protocol/base/assert.hpp"
#include "protocol/base/text.hpp"

namespace tickflock::host {
namespace {

/// Of the chunks that departed clients held, this many are let go in a tick, which takes under a millisecond.
constexpr std::size_t departed_chunks_per_tick = 8192;
constexpr auto max_leaving_time = std::chrono::seconds(30);
constexpr auto max_kicked_time = std::chrono::seconds(1);
constexpr auto max_dismissed_time = std::chrono::seconds(5);

}  // namespace

Goodbye taken_over() { return {Reason::replaced, "this account has joined again from somewhere else"}; }

Session* Roster::find(const SessionKey& key) {
  const auto known = players_.find(key);
  return known == players_.end() ? nullptr : find(known->second);
}

Session* Roster::find(PlayerId player) {
  const auto found = sessions_.find(player);
  return found == sessions_.end() ? nullptr : &found->second;
}

Session* Roster::find_account(const std::string& account, bool spectator) {
  for (auto at = accounts_.lower_bound({account, 0}); at != accounts_.end() && at->first == account; ++at) {
    Session& session = sessions_.at(at->second);
    if (!session.is_on_its_way_out() && session.is_spectator() == spectator) return &session;
  }
  return nullptr;
}

std::variant<Session*, Refused> Roster::begin(const JoinRequest& request, Seat seat) {
  std::optional<AddressLimit::Claim> claim = counters_.sessions_by_address.claim(request.address);
  if (!claim) return Refused{Refusal::address_clients, address_full(counters_.sessions_by_address.most(), "players")};
  if (last_player == std::numeric_limits<PlayerId>::max())
    return Refused{Refusal::room_full,
                   {Reason::full, fmt::format("the room {} has no number left for a player", room_)}};
  if (counters_.sessions++ >= settings_.max_clients) {
    --counters_.sessions;
    return Refused{Refusal::server_full, server_full(settings_.max_clients)};
  }
  if (request.sent_from.empty()) ++counters_.sessions_begun;
  Session& session = add(++last_player, request.key, request.account, std::move(seat));
  session.claim = std::move(*claim);
  return &session;
}

Session& Roster::add(PlayerId player, const SessionKey& key, const std::string& account, Seat seat) {
  TICKFLOCK_ASSERT(!sessions_.contains(player) && !players_.contains(key));
  Session& session = sessions_[player];
  session.player = player;
  session.key = key;
  session.account = account;
  session.seat = std::move(seat);
  players_[key] = player;
  if (!account.empty()) accounts_.emplace(account, player);
  spectators_ += session.is_spectator() ? 1 : 0;
  listed_.push_back(&session);
  return session;
}

Session& Roster::restore(PlayerId player, const SessionKey& key, const std::string& account, Seat seat) {
  ++counters_.sessions;
  return add(player, key, account, std::move(seat));
}

void Roster::hand_over(Session& session, const SessionKey& key, Time now) {
  if (session.peer) {
    say_goodbye(session.peer->transport(), taken_over());
    disconnect(session, now);
  }
  players_.erase(std::exchange(session.key, key));
  players_[key] = session.player;
  session.last_command = 0;
  ++session.hand_overs;
  session.notices.keep_only_events();
  session.restored.reset();
}

void Roster::connect(Session& session, const std::function<std::unique_ptr<Peer>()>& make_peer, Time now) {
  if (session.peer) {
    say_goodbye(session.peer->transport(), {Reason::replaced, "the session went on over another connection"});
    disconnect(session, now);
  }
  if (!departed_.empty()) departed_.pop_front();  // so that there are never more peers than were once connected
  session.peer = make_peer();
  ++connected_;
  ++revision;
}

void Roster::check_connection(Session& session, Time now) {
  if (session.ending) return;
  if (session.peer && session.peer->lost(now)) {
    spdlog::info("room {}: player {} lost its connection", room_, session.player);
    disconnect(session, now);
  }
  if (session.leaving) check_leaving(session, now);
  if (session.peer) return;
  if (!session.dropped_at) session.dropped_at = now;
  if (now - *session.dropped_at >= settings_.resume_time)
    end(session, {Reason::session_gone, "it did not resume in time"});
}

void Roster::check_leaving(Session& session, Time now) {
  Leaving& leaving = *session.leaving;
  if (!leaving.since) {
    leaving.since = now;
    // The tick that sent the player away may have gone on to send them more.
    if (leaving.dismissal) leaving.last_notice = session.notices.last();
  }
  Duration patience = max_leaving_time;
  if (leaving.dismissal) patience = leaving.dismissal->reason == Reason::kicked ? max_kicked_time : max_dismissed_time;
  const bool has_every_notice = session.notices.delivered() >= leaving.last_notice;
  if (has_every_notice || !session.peer || now - *leaving.since >= patience)
    end(session, leaving.dismissal ? *leaving.dismissal : Goodbye{Reason::left, "you left"});
}

bool Roster::dismiss(Session& session, Goodbye goodbye) {
  if (session.ending || session.is_dismissed()) return false;
  session.leaving = {0, std::nullopt, std::make_shared<const Goodbye>(std::move(goodbye))};
  session.is_settled = false;
  ++revision;
  return true;
}

std::unique_ptr<Transport> Roster::disconnect(Session& session, Time now) {
  TICKFLOCK_ASSERT(session.peer && connected_ != 0);
  std::unique_ptr<Transport> transport = session.peer->hang_up();
  departed_.push_back(std::move(session.peer));
  session.dropped_at = now;
  --connected_;
  return transport;
}

// A slice of each in turn, since a crowd's views mostly hold the same chunks, which are then still in the cache.
void Roster::free_departed() {
  constexpr std::size_t slice = 128;
  for (std::size_t freed = 0; !departed_.empty() && freed < departed_chunks_per_tick; departed_.pop_front()) {
    const std::size_t shed = departed_.front()->interest().shed(slice);
    freed += shed;
    if (shed == slice) departed_.push_back(std::move(departed_.front()));
  }
}

void Roster::end(Session& session, Goodbye goodbye) {
  if (session.ending) return;
  session.ending = std::move(goodbye);
  some_ending_ = true;
  ++revision;
}

void Roster::end(Session& session, Refusal refusal, Goodbye goodbye) {
  if (!session.ending) counters_.count(refusal);
  end(session, std::move(goodbye));
}

void Roster::remove_ended(Time now, const std::function<void(PlayerId)>& on_left) {
  if (!std::exchange(some_ending_, false)) return;
  ++revision;
  std::erase_if(listed_, [](const Session* session) { return session->ending.has_value(); });
  for (auto& [player, session] : sessions_) {
    if (!session.ending) continue;
    see_off(session, now);
    on_left(player);
  }
  std::erase_if(sessions_, [](const auto& entry) { return entry.second.ending.has_value(); });
}

void Roster::see_off(Session& session, Time now) {
  if (session.ending->reason == Reason::left) {
    spdlog::info("room {}: player {} left", room_, session.player);
  } else {
    spdlog::info("room {}: player {} is gone: {}", room_, session.player, protocol::printable(session.ending->text));
  }
  if (session.peer) goodbyes_.emplace_back(disconnect(session, now), for_version(*session.ending, session.version));
  players_.erase(session.key);
  accounts_.erase({session.account, session.player});
  spectators_ -= session.is_spectator() ? 1 : 0;
  --counters_.sessions;
}

void Roster::say_goodbyes() {
  for (const auto& [transport, goodbye] : goodbyes_) say_goodbye(*transport, goodbye);
  goodbyes_.clear();
}

void Roster::close(const Goodbye& goodbye) {
  say_goodbyes();
  for (auto& [player, session] : sessions_) {
    if (!session.peer) continue;
    say_goodbye(session.peer->transport(), for_version(goodbye, session.version));
    disconnect(session, {});
  }
  if (goodbye.resumable) return;
  counters_.sessions -= sessions_.size();
  sessions_.clear();
  players_.clear();
  accounts_.clear();
  spectators_ = 0;
  listed_.clear();
}

}  // namespace tickflock::host
