#include "server/host/room/room.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <limits>

#include "protocol/base/text.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;
using Kind = detail::InputQueue::Kind;

// A checksum scans the world, so the pause between scans grows with it.
constexpr Duration min_checksum_interval = 100ms;
constexpr auto checksum_interval_per_entity = 4us;
constexpr std::size_t max_checksums_per_scan = 32;
/// Of the chunks that departed clients held, this many are let go in a tick, which takes under a millisecond.
constexpr std::size_t departed_chunks_per_tick = 8192;

}  // namespace

Room::Room(const detail::GameDefinition& game, const RoomSettings& settings, const Start& start, Counters& counters)
    : settings_(settings),
      counters_(counters),
      epoch_(start.epoch),
      replicator_(*game.schema, {settings.world_size, settings.cell_size, settings.tick_rate,
                                 static_cast<std::uint32_t>(start.first_count)}),
      simulation_(game, start.name, settings, replicator_.log(), *this, start.first_count,
                  start.saved != nullptr ? &start.saved->simulation : nullptr),
      shared_{settings_, replicator_, start.first_count + 1} {
  if (start.saved != nullptr) restore(*start.saved);
}

// The sessions are declared before the simulation, whose systems may broadcast, but their interests must go first.
Room::~Room() {
  counters_.sessions -= sessions_.size();
  sessions_.clear();
}

bool Room::admit(const JoinRequest& request, std::unique_ptr<Transport> transport, Time now) {
  Session* session = nullptr;
  // A join with a known secret is the same join again, whose welcome was lost.
  if (const auto known = players_.find(request.key); known != players_.end()) {
    session = &sessions_.at(known->second);
    if (request.attempt < session->attempt) return false;
  } else if (request.resume) {
    counters_.count(Refusal::session_gone);
    say_goodbye(*transport, session_gone());
  } else {
    session = begin_session(request, *transport);
  }
  if (session != nullptr) connect(*session, request, std::move(transport), now);
  return session != nullptr;
}

Session* Room::begin_session(const JoinRequest& request, Transport& transport) {
  std::optional<AddressLimit::Claim> claim = counters_.sessions_by_address.claim(request.address);
  if (!claim) {
    counters_.count(Refusal::address_clients);
    say_goodbye(transport, address_full(counters_.sessions_by_address.most(), "players"));
    return nullptr;
  }
  const bool room_full =
      sessions_.size() >= settings_.max_room_players || last_player_ == std::numeric_limits<PlayerId>::max();
  if (counters_.sessions++ >= settings_.max_clients) {
    --counters_.sessions;
    counters_.count(Refusal::server_full);
    say_goodbye(transport, server_full(settings_.max_clients));
    return nullptr;
  }
  if (room_full) {
    --counters_.sessions;
    counters_.count(Refusal::room_full);
    say_goodbye(transport, {Reason::full, fmt::format("the room {} is full, at {} players", name(), sessions_.size())});
    return nullptr;
  }
  ++counters_.sessions_begun;
  const PlayerId player = ++last_player_;
  Session& session = add_session(player, request.key, request.account);
  session.claim = std::move(*claim);
  detail::InputQueue& inputs = simulation_.stage().inputs;
  inputs.add(Kind::joined, {player, ++last_arrival_, 0});
  inputs.add_part(0, {reinterpret_cast<const std::uint8_t*>(request.account.data()), request.account.size()});
  return &session;
}

Session& Room::add_session(PlayerId player, const SessionKey& key, const std::string& account) {
  Session& session = sessions_[player];
  session.player = player;
  session.key = key;
  session.account = account;
  players_[key] = player;
  roster_.push_back(&session);
  return session;
}

void Room::connect(Session& session, const JoinRequest& request, std::unique_ptr<Transport> transport, Time now) {
  if (session.peer) {
    say_goodbye(session.peer->transport(), {Reason::replaced, "the session went on over another connection"});
    disconnect(session, now);
  }
  spdlog::info("room {}: player {}{} {} from {}", name(), session.player,
               session.account.empty() ? "" : " (" + protocol::printable(session.account) + ")",
               request.resume ? "resumed" : "joined", transport->describe());
  if (!departed_.empty()) departed_.pop_front();  // so that there are never more peers than were once connected
  session.peer = std::make_unique<Peer>(shared_, std::move(transport), session.player,
                                        request.view.value_or(Rect::everything()).capped(settings_.max_view), now);
  ++connected_;
  session.attempt = request.attempt;
  std::uint64_t received = request.last_notice;
  if (auto& restored = session.restored; restored && request.epoch != epoch_) {
    received = std::min(received, request.epoch == restored->epoch ? restored->last_notice : restored->common_notice);
    restored->resumed = true;
  }
  session.notices.restart(received);
  send_welcome(session);
}

void Room::disconnect(Session& session, Time now) {
  session.peer->hang_up();
  departed_.push_back(std::move(session.peer));
  session.dropped_at = now;
  --connected_;
}

// A slice of each in turn, since a crowd's views mostly hold the same chunks, which are then still in the cache.
void Room::free_departed() {
  constexpr std::size_t slice = 128;
  for (std::size_t freed = 0; !departed_.empty() && freed < departed_chunks_per_tick; departed_.pop_front()) {
    const std::size_t shed = departed_.front()->interest().shed(slice);
    freed += shed;
    if (shed == slice) departed_.push_back(std::move(departed_.front()));
  }
}

void Room::end(Session& session, Refusal refusal, Reason reason, std::string text) {
  if (session.ending) return;
  counters_.count(refusal);
  session.ending = Goodbye{reason, std::move(text)};
  some_ending_ = true;
}

void Room::receive(Session& session, Time now, bool paused) {
  if (session.peer) {
    if (!session.peer->receive())
      end(session, Refusal::bad_message, Reason::bad_message, "a packet was not a valid ClientPacket");
    if (session.peer->interest().exhausted())
      end(session, Refusal::queued_bytes, Reason::too_slow, "the client left too many chunks unacknowledged");
    some_want_checksums_ = some_want_checksums_ || session.peer->wants_checksum();
    if (!paused) read_messages(session);
    if (!session.ending && session.peer->lost(now)) {
      spdlog::info("room {}: player {} lost its connection", name(), session.player);
      disconnect(session, now);
    }
  }
  if (!session.peer && !session.dropped_at) session.dropped_at = now;
  if (!session.peer && !session.ending && now - *session.dropped_at >= settings_.resume_time) {
    session.ending = Goodbye{Reason::session_gone, "it did not resume in time"};
    some_ending_ = true;
  }
}

void Room::end_sessions(Time now) {
  if (!std::exchange(some_ending_, false)) return;
  std::erase_if(roster_, [](const Session* session) { return session->ending.has_value(); });
  for (auto& [player, session] : sessions_) {
    if (session.ending) see_off(session, now);
  }
  std::erase_if(sessions_, [](const auto& entry) { return entry.second.ending.has_value(); });
}

void Room::see_off(Session& session, Time now) {
  if (session.ending->reason == Reason::left) {
    spdlog::info("room {}: player {} left", name(), session.player);
  } else {
    spdlog::info("room {}: player {} is gone: {}", name(), session.player, session.ending->text);
  }
  if (session.peer) {
    say_goodbye(session.peer->transport(), *session.ending);
    disconnect(session, now);
  }
  simulation_.stage().inputs.add(Kind::left, {session.player, ++last_arrival_, 0});
  players_.erase(session.key);
  --counters_.sessions;
}

// With many clients each one's state has left the cache since the last tick, so it is fetched a few clients ahead.
template <class Visit>
void Room::for_each_session(Visit visit) {
  const auto fetch = [](const auto* object) {
    for (std::size_t at = 0; object != nullptr && at < sizeof *object; at += 64)
      replication::fetch(reinterpret_cast<const char*>(object) + at);
  };
  for (std::size_t at = 0; at < roster_.size(); ++at) {
    if (at + 3 < roster_.size()) fetch(roster_[at + 3]);
    if (at + 2 < roster_.size()) fetch(roster_[at + 2]->peer.get());
    if (at + 1 < roster_.size() && roster_[at + 1]->peer) roster_[at + 1]->peer->prefetch();
    visit(*roster_[at]);
  }
}

void Room::tick(Time now, bool paused) {
  for_each_session([&](Session& session) { receive(session, now, paused); });
  end_sessions(now);
  free_departed();
  if (!paused) {
    for (const auto& observer : observers_) observer->stepping(simulation_);
    simulation_.step();
  }
  if (const Field* field = replicator_.log().clipped_field();
      field != nullptr && !std::exchange(warned_of_clipping_, true)) {
    spdlog::warn("room {}: the field {} was cut to {} bytes for clients; raise its max_bytes", name(), field->name,
                 field->max_bytes);
  }
  answer_checksums(now);
  for_each_session([&](Session& session) {
    if (!session.peer) return;
    session.notices.pump(session.peer->outgoing());
    session.peer->send(current_tick(), session.last_command, session.checksum, now);
    session.checksum.reset();
  });
  for (const auto& observer : observers_) observer->ticked(*this, now);
}

// Clients take turns, starting after the last one that was served.
void Room::answer_checksums(Time now) {
  if (now < next_checksums_ || !std::exchange(some_want_checksums_, false)) return;
  checksum_requests_.clear();
  auto next = sessions_.upper_bound(last_checksummed_);
  for (std::size_t seen = 0; seen < sessions_.size() && checksum_requests_.size() < max_checksums_per_scan;
       ++seen, ++next) {
    if (next == sessions_.end()) next = sessions_.begin();
    const Session& session = next->second;
    if (session.peer && session.peer->wants_checksum())
      checksum_requests_.push_back({session.player, session.peer->interest().view(), {}});
  }
  if (checksum_requests_.empty()) return;
  simulation_.world().checksums(checksum_requests_);
  for (const detail::ChecksumRequest& request : checksum_requests_) {
    Session& session = sessions_.at(request.player);
    session.checksum = {request.view, request.result, session.notices.last()};
  }
  last_checksummed_ = checksum_requests_.back().player;
  next_checksums_ = now + std::max<Duration>(min_checksum_interval,
                                             checksum_interval_per_entity * simulation_.world().entity_count());
}

void Room::close(const Goodbye& goodbye) {
  for (const auto& observer : std::exchange(observers_, {})) observer->closing(*this, goodbye.reason);
  for (auto& [player, session] : sessions_) {
    if (!session.peer) continue;
    say_goodbye(session.peer->transport(), goodbye);
    disconnect(session, {});
  }
  if (goodbye.resumable) return;
  counters_.sessions -= sessions_.size();
  sessions_.clear();
  players_.clear();
  roster_.clear();
}

}  // namespace tickflock::host
