#include "server/host/scheduler/rooms.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/host/room/failure.hpp"
#include "server/host/transport/udp_socket.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

/// So that a main room that fails at once does not fill the log.
constexpr auto reopening_delay = 1s;

/// At least two, so that one slow room holds up no other.
unsigned background_threads(unsigned ticking_threads) { return std::max(2U, ticking_threads / 2); }

}  // namespace

Rooms::Rooms(Options options, Counters& counters)
    : options_(std::move(options)),
      counters_(counters),
      rooms_by_address_(options_.max_rooms_per_address),
      closers_("closer", background_threads(options_.threads)),
      openers_("opener", background_threads(options_.threads)),
      scheduler_(options_.threads, {.take_turn = [this](LiveRoom& room) { return take_turn(room); },
                                    .stopped = [this](LiveRoom& room) { retire(room, last_goodbye_); }}) {
  LiveRoom& room = add(std::string(main_room), std::nullopt);
  room.open(options_.open);
  scheduler_.add(room);
}

Rooms::~Rooms() {
  close({Reason::stopping, "the server is stopping"}, 0s);
  tear_down();
}

LiveRoom& Rooms::add(const std::string& name, std::optional<Time> last_tick, AddressLimit::Claim claim) {
  return *(rooms_[name] = std::make_shared<LiveRoom>(name, options_.tick_rate, last_tick, std::move(claim)));
}

void Rooms::admit(JoinRequest request, std::unique_ptr<Transport> transport) {
  std::unique_lock lock(mutex_);
  const std::optional<Refused> refused = enter(request, transport);
  lock.unlock();
  if (!refused) return;
  counters_.count(refused->why);
  say_goodbye(*transport, refused->goodbye);
}

std::optional<Rooms::Refused> Rooms::enter(JoinRequest& request, std::unique_ptr<Transport>& transport) {
  if (phase_ >= (request.resume ? Phase::closing : Phase::draining))
    return Refused{Refusal::stopping, {Reason::stopping, "the server is stopping", request.resume}};
  const bool is_new = !rooms_.contains(request.room);
  if (is_new) {
    if (auto refused = make_room_for(request)) return refused;
  }
  LiveRoom& room = *rooms_.at(request.room);
  const bool waits = room.post(std::move(request), transport);
  if (is_new) openers_.post([this, &room] { open(room); });
  if (waits) return std::nullopt;
  return Refused{Refusal::room_full, {Reason::full, "too many are waiting to enter the room", true}};
}

std::optional<Rooms::Refused> Rooms::make_room_for(const JoinRequest& request) {
  // A saved session had its place before the restart, so no limit keeps it out.
  if (request.resume) {
    if (!options_.is_saved_session(request)) return Refused{Refusal::session_gone, session_gone()};
    add(request.room, std::nullopt);
    return std::nullopt;
  }
  if (counters_.sessions >= options_.max_clients)
    return Refused{Refusal::server_full, server_full(options_.max_clients)};
  if (awaiting_teardown_ >= options_.max_rooms) {
    spdlog::warn("no room can open while {} wait for the game's teardown()", awaiting_teardown_);
    return Refused{Refusal::too_many_rooms, {Reason::full, "too many rooms are still closing", true}};
  }
  if (rooms_.size() >= options_.max_rooms) {
    return Refused{Refusal::too_many_rooms,
                   {Reason::full, fmt::format("the server is at its limit of {} rooms", options_.max_rooms)}};
  }
  if (AddressLimit& sessions = counters_.sessions_by_address; !sessions.claim(request.address))
    return Refused{Refusal::address_clients, address_full(sessions.most(), "players")};
  std::optional<AddressLimit::Claim> claim = rooms_by_address_.claim(request.address);
  if (!claim) return Refused{Refusal::address_rooms, address_full(rooms_by_address_.most(), "rooms")};
  add(request.room, std::nullopt, std::move(*claim));
  return std::nullopt;
}

bool Rooms::post(const std::string& name, const LiveRoom::Task& task) {
  std::unique_lock lock(mutex_);
  const auto found = rooms_.find(name);
  if (found == rooms_.end()) return false;
  if (found->second->post(task)) return true;
  lock.unlock();
  task(nullptr);
  return true;
}

std::vector<Rooms::Shared> Rooms::all() const {
  std::vector<Shared> rooms;
  rooms.reserve(rooms_.size());
  for (const auto& [name, room] : rooms_) rooms.push_back(room);
  return rooms;
}

std::vector<Rooms::Shared> Rooms::snapshot() const {
  const std::lock_guard lock(mutex_);
  return all();
}

std::vector<RoomStatus> Rooms::statuses() const {
  std::vector<RoomStatus> statuses;
  for (const Shared& room : snapshot()) statuses.push_back(room->status());
  return statuses;
}

Totals Rooms::totals() const {
  std::unique_lock lock(mutex_);
  Totals sum = retired_;
  const std::vector<Shared> rooms = all();
  lock.unlock();
  for (const Shared& room : rooms) room->add_totals_to(sum);
  return sum;
}

std::set<std::string> Rooms::players() const {
  std::set<std::string> names;
  for (const Shared& room : snapshot()) room->add_players_to(names);
  return names;
}

bool Rooms::draining() const {
  const std::lock_guard lock(mutex_);
  return phase_ >= Phase::draining;
}

void Rooms::drain() {
  const std::lock_guard lock(mutex_);
  phase_ = std::max(phase_, Phase::draining);
}

void Rooms::open(LiveRoom& room) {
  std::unique_lock lock(mutex_);
  const auto delay = room.name() == main_room ? reopening_delay : 0s;
  const bool closing = changed_.wait_for(lock, delay, [&] { return phase_ >= Phase::closing; });
  lock.unlock();
  if (closing) {
    retire(room, last_goodbye_);
  } else if (const auto error = failure_of([&] { room.open(options_.open); })) {
    fail(room, *error);
  } else {
    scheduler_.add(room);
  }
}

bool Rooms::take_turn(LiveRoom& room) {
  if (const auto error = failure_of([&] { room.turn(); })) {
    fail(room, *error);
    return false;
  }
  if (room.name() == main_room || !room.deserted()) return true;
  retire(room, {Reason::no_room, "the room is empty"});
  return false;
}

void Rooms::fail(LiveRoom& room, const std::string& error) {
  spdlog::error("room {}: closed by an error: {}", room.name(), error);
  retire(room, {Reason::room_failed, "the room closed because of an error in the game"});
}

// The room keeps its name until it has closed, so that no other of that name can open from a save that it gives up.
void Rooms::retire(LiveRoom& room, const Goodbye& goodbye) {
  room.close(goodbye);

  std::unique_lock lock(mutex_);
  Shared owned = std::move(rooms_.extract(room.name()).mapped());
  room.add_totals_to(retired_);
  retired_.failures += goodbye.reason == Reason::room_failed ? 1 : 0;
  if (room.name() == main_room && phase_ < Phase::closing) {
    LiveRoom& next = add(room.name(), room.status().last_tick);
    openers_.post([this, &next] { open(next); });
  }
  std::deque<LiveRoom::Arrival> latecomers = room.turn_away_waiting();
  dispose_of(std::move(owned));
  changed_.notify_all();
  lock.unlock();

  for (auto& [request, transport] : latecomers) {
    if (goodbye.reason == Reason::no_room) {
      admit(std::move(request), std::move(transport));
    } else {
      say_goodbye(*transport, goodbye);
    }
  }
  UdpSocket::flush();
}

void Rooms::dispose_of(Shared room) {
  if (phase_ == Phase::closing) {
    closed_.push_back(std::move(room));
    return;
  }
  ++awaiting_teardown_;
  closers_.post([this, room = std::move(room)] {
    room->tear_down();
    const std::lock_guard lock(mutex_);
    --awaiting_teardown_;
  });
}

void Rooms::close(const Goodbye& goodbye, Duration patience) {
  const Time end = Clock::now() + patience;
  std::unique_lock lock(mutex_);
  if (phase_ >= Phase::closing) return;
  phase_ = Phase::closing;
  last_goodbye_ = goodbye;
  changed_.notify_all();
  lock.unlock();
  scheduler_.stop();
  lock.lock();
  changed_.wait_until(lock, end, [&] { return rooms_.empty(); });
  for (const auto& [name, room] : rooms_) {
    if (patience > 0s) spdlog::warn("room {}: it is still busy, so it is not saved yet", name);
  }
}

void Rooms::tear_down() {
  {
    const std::lock_guard lock(mutex_);
    phase_ = Phase::tearing_down;
    for (Shared& room : std::exchange(closed_, {})) dispose_of(std::move(room));
  }
  scheduler_.join();
  openers_.finish();
  closers_.finish();
}

}  // namespace tickflock::host
