#include "server/host/net/rooms.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/host/net/threads.hpp"
#include "server/host/room/failure.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

constexpr auto stuck_time = 2s;
/// New worlds are built this far apart, so that other rooms' ticks come between them.
constexpr auto opening_interval = 5ms;
/// So that a main room that fails at once does not fill the log.
constexpr auto reopening_delay = 1s;

void tear_down(LiveRoom& room) {
  if (room.room() == nullptr) return;
  if (const auto failure = failure_of([&] { room.room()->simulation().tear_down(); }))
    spdlog::error("room {}: teardown failed: {}", room.name(), *failure);
}

}  // namespace

Rooms::Rooms(Options options, Counters& counters) : options_(std::move(options)), counters_(counters) {
  add(std::string(main_room), Clock::now()).open();
  for (const std::string& name : options_.first_rooms) {
    if (name != main_room) add(name, Clock::now()).open();
  }

  for (unsigned count = 0; count < options_.threads; ++count) threads_.emplace_back([this] { work(); });
}

Rooms::~Rooms() { stop({Reason::stopping, "the server is stopping"}); }

LiveRoom& Rooms::add(const std::string& name, Time first_turn, std::optional<Time> last_tick) {
  auto& room = rooms_[name] = std::make_unique<LiveRoom>(
      name, options_.tick_rate, [this, name] { return options_.open(name); }, last_tick.value_or(first_turn));
  schedule(*room, first_turn);
  wake_.notify_all();
  return *room;
}

void Rooms::schedule(LiveRoom& room, Time deadline) {
  due_.emplace_back(deadline, &room);
  std::ranges::push_heap(due_, std::greater());
}

void Rooms::admit(JoinRequest request, std::unique_ptr<Transport> transport) {
  const auto refuse = [&](Refusal refusal, const Goodbye& goodbye) {
    counters_.count(refusal);
    say_goodbye(*transport, goodbye);
  };
  const std::lock_guard lock(mutex_);
  const auto found = rooms_.find(request.room);
  if (stopping_ || (draining_ && !request.resume)) {
    refuse(Refusal::stopping, {Reason::stopping, "the server is stopping", request.resume});
  } else if (found == rooms_.end() && request.resume) {
    refuse(Refusal::session_gone, {Reason::session_gone, "the session is gone; join anew"});
  } else if (found == rooms_.end() && counters_.sessions >= options_.max_clients) {
    refuse(Refusal::server_full, server_full(options_.max_clients));
  } else if (found == rooms_.end() && rooms_.size() >= options_.max_rooms) {
    refuse(Refusal::too_many_rooms,
           {Reason::full, fmt::format("the server is at its limit of {} rooms", options_.max_rooms)});
  } else if (LiveRoom& room =
                 found != rooms_.end()
                     ? *found->second
                     : add(request.room, next_opening_ = std::max(Clock::now(), next_opening_ + opening_interval));
             !room.post(std::move(request), transport)) {
    refuse(Refusal::room_full, {Reason::full, "too many are waiting to enter the room", true});
  }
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

std::vector<RoomStatus> Rooms::statuses() const {
  const std::lock_guard lock(mutex_);
  std::vector<RoomStatus> all;
  all.reserve(rooms_.size());
  for (const auto& [name, room] : rooms_) all.push_back(room->status());
  return all;
}

Totals Rooms::totals() const {
  const std::lock_guard lock(mutex_);
  Totals sum = retired_;
  for (const auto& [name, room] : rooms_) room->add_totals_to(sum);
  return sum;
}

std::set<std::string> Rooms::players() const {
  const std::lock_guard lock(mutex_);
  std::set<std::string> names;
  for (const auto& [name, room] : rooms_) room->add_players_to(names);
  return names;
}

std::string Rooms::stuck_room(Time now) const {
  for (const RoomStatus& room : statuses()) {
    if (now - room.last_tick > stuck_time && (!room.paused || room.name == main_room)) return room.name;
  }
  return {};
}

bool Rooms::draining() const {
  const std::lock_guard lock(mutex_);
  return draining_;
}

void Rooms::drain() {
  const std::lock_guard lock(mutex_);
  draining_ = true;
}

// One idle thread keeps the time and the others sleep, so that a tick wakes only one.
void Rooms::work() {
  name_thread("rooms");
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (due_.empty() || (timekeeper_ && due_.front().first > Clock::now())) {
      wake_.wait(lock);
    } else if (const Time deadline = due_.front().first; deadline > Clock::now()) {
      timekeeper_ = true;
      wake_.wait_until(lock, deadline);
      timekeeper_ = false;
    } else {
      std::ranges::pop_heap(due_, std::greater());
      LiveRoom& room = *due_.back().second;
      due_.pop_back();
      if (!due_.empty()) wake_.notify_one();
      take_turn(room, lock);
    }
  }
  wake_.notify_all();
}

void Rooms::take_turn(LiveRoom& room, std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  const auto failure = failure_of([&] { room.turn(); });
  if (failure) spdlog::error("room {}: closed by an error: {}", room.name(), *failure);
  lock.lock();
  if (failure) {
    ++retired_.failures;
    retire(room, {Reason::room_failed, "the room closed because of an error in the game"}, lock);
  } else if (room.name() != main_room && room.deserted()) {
    retire(room, {Reason::no_room, "the room is empty"}, lock);
  } else {
    schedule(room, room.deadline());
    if (timekeeper_ && due_.front().second == &room) wake_.notify_all();  // it is due before what is being waited for
  }
}

void Rooms::retire(LiveRoom& room, const Goodbye& goodbye, std::unique_lock<std::mutex>& lock) {
  room.add_totals_to(retired_);
  std::unique_ptr<LiveRoom> owned = std::move(rooms_.extract(room.name()).mapped());
  if (room.name() == main_room) add(room.name(), Clock::now() + reopening_delay, room.status().last_tick);
  // An empty room has nobody to tell, and its save must be given up before another room can take its name.
  const bool failed = goodbye.reason == Reason::room_failed;
  if (!failed) room.close(goodbye);
  lock.unlock();
  failed ? room.close(goodbye) : tear_down(room);
  owned.reset();
  lock.lock();
}

void Rooms::stop(const Goodbye& goodbye) {
  std::unique_lock lock(mutex_);
  draining_ = stopping_ = true;
  wake_.notify_all();
  // A room that is stuck must not keep the others from being saved.
  wake_.wait_for(lock, stuck_time, [&] { return due_.size() == rooms_.size(); });
  lock.unlock();
  close_idle(goodbye);
  threads_.clear();
  close_idle(goodbye);
}

void Rooms::close_idle(const Goodbye& goodbye) {
  std::vector<std::unique_ptr<LiveRoom>> idle;
  std::unique_lock lock(mutex_);
  for (const auto& [deadline, room] : std::exchange(due_, {})) {
    room->add_totals_to(retired_);
    idle.push_back(std::move(rooms_.extract(room->name()).mapped()));
  }
  lock.unlock();
  for (const auto& room : idle) room->close(goodbye);
  for (const auto& room : idle) tear_down(*room);
}

}  // namespace tickflock::host
