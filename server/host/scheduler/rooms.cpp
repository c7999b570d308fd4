#include "server/host/scheduler/rooms.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "protocol/base/secure_random.hpp"
#include "server/host/room/failure.hpp"
#include "server/host/transport/udp_socket.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

/// So that a main room that fails at once does not fill the log.
constexpr auto reopening_delay = 1s;

/// A player who is sent on may stay for 5 s to get their last events, and must then connect again.
constexpr auto travelling_time = 7s;

/// At least two, so that one slow room holds up no other.
unsigned background_threads(unsigned ticking_threads) { return std::max(2U, ticking_threads / 2); }

}  // namespace

Rooms::Rooms(Options options, Counters& counters)
    : options_(std::move(options)),
      lobby_(options_.schema, options_.settings, options_.limits,
             {.open = [this](const std::string& name, const RoomPlan& plan) { open_soon(add(name, plan)); },
              .deliver = [this](const std::string& room, Arrival& arrival) { return rooms_.at(room)->post(arrival); },
              .has_saved_session = options_.has_saved_session,
              .has_save = options_.has_save,
              .why_no_room = [this] { return why_no_room(); },
              .random = [] { return protocol::secure_random(); }},
             counters),
      closers_("closer", background_threads(options_.threads)),
      openers_("opener", background_threads(options_.threads)),
      scheduler_(options_.threads, {.take_turn = [this](LiveRoom& room) { return take_turn(room); },
                                    .stopped = [this](LiveRoom& room) { retire(room, last_goodbye_); }}) {
  const std::string name(main_room);
  LiveRoom& room = add(name, lobby_.add(name));
  room.open(options_.open, options_.play);
  begin_ticking(room);
}

Rooms::~Rooms() {
  close({Reason::stopping, "the server is stopping"}, 0s);
  tear_down();
}

LiveRoom& Rooms::add(const std::string& name, const RoomPlan& plan, std::optional<Time> last_tick) {
  return *(rooms_[name] = std::make_shared<LiveRoom>(name, options_.settings.tick_rate, plan, last_tick));
}

void Rooms::open_soon(LiveRoom& room) {
  openers_.post([this, &room] { build(room); });
}

std::optional<Refused> Rooms::why_no_room() const {
  if (awaiting_teardown_ < options_.limits.max_rooms) return std::nullopt;
  spdlog::warn("no room can open while {} wait for the game's teardown()", awaiting_teardown_);
  return Refused{Refusal::too_many_rooms, {Reason::full, "too many rooms are still closing", true}};
}

void Rooms::send_replies(std::unique_lock<std::mutex>& lock) {
  const std::vector<Reply> replies = lobby_.take_replies();
  lock.unlock();
  for (const Reply& reply : replies) reply.send();
}

void Rooms::admit(JoinRequest request, std::unique_ptr<Transport> transport) {
  std::unique_lock lock(mutex_);
  lobby_.admit({std::move(request), std::move(transport)}, Clock::now());
  send_replies(lock);
}

std::optional<Refused> Rooms::open(const std::string& name, const TextMap& options, Access access) {
  const std::lock_guard lock(mutex_);
  return lobby_.open(name, options, access);
}

void Rooms::reopen(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!rooms_.contains(name)) open_soon(add(name, lobby_.add(name)));
}

std::optional<RoomSummary> Rooms::summary(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return lobby_.directory().summary(name);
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
  return lobby_.phase >= Phase::draining;
}

bool Rooms::may_have_travellers() const {
  const std::lock_guard lock(mutex_);
  return Clock::now() < travelling_until_;
}

void Rooms::drain() {
  const std::lock_guard lock(mutex_);
  lobby_.phase = std::max(lobby_.phase, Phase::draining);
}

void Rooms::build(LiveRoom& room) {
  std::unique_lock lock(mutex_);
  const auto delay = room.name() == main_room ? reopening_delay : 0s;
  const bool closing = changed_.wait_for(lock, delay, [&] { return lobby_.phase >= Phase::closing; });
  lock.unlock();
  if (closing) {
    retire(room, last_goodbye_);
  } else if (const auto error = failure_of([&] { room.open(options_.open, options_.play); })) {
    fail(room, *error);
  } else {
    begin_ticking(room);
  }
}

void Rooms::begin_ticking(LiveRoom& room) {
  std::unique_lock lock(mutex_);
  lobby_.opened(room.name(), Clock::now());
  send_replies(lock);
  UdpSocket::flush();
  scheduler_.add(room);
}

bool Rooms::take_turn(LiveRoom& room) {
  if (const auto error = failure_of([&] { room.turn(); })) {
    fail(room, *error);
    return false;
  }
  if (room.room()->needs_lobby()) {
    std::unique_lock lock(mutex_);
    RoomNews news = room.room()->take_news();
    if (!news.moves.empty()) travelling_until_ = Clock::now() + travelling_time;
    lobby_.hear(std::move(news), Clock::now());
    send_replies(lock);
    UdpSocket::flush();
  }
  if (!room.deserted()) return true;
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
  lobby_.closed(room.name(), goodbye);
  if (room.name() == main_room && lobby_.phase < Phase::closing)
    open_soon(add(room.name(), lobby_.add(room.name()), room.status().last_tick));
  std::deque<Arrival> latecomers = room.turn_away_waiting();
  if (goodbye.reason == Reason::no_room) {
    for (Arrival& arrival : std::exchange(latecomers, {})) lobby_.admit_again(std::move(arrival), Clock::now());
  }
  dispose_of(std::move(owned));
  changed_.notify_all();
  send_replies(lock);
  for (const Arrival& arrival : latecomers) say_goodbye(*arrival.transport, goodbye);
  UdpSocket::flush();
}

void Rooms::dispose_of(Shared room) {
  if (lobby_.phase == Phase::closing && !tearing_down_) {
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
  if (lobby_.phase >= Phase::closing) return;
  lobby_.phase = Phase::closing;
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
    tearing_down_ = true;
    for (Shared& room : std::exchange(closed_, {})) dispose_of(std::move(room));
  }
  scheduler_.join();
  openers_.finish();
  closers_.finish();
}

}  // namespace tickflock::host
