#include "server/host/scheduler/scheduler.hpp"

#include <utility>

#include "server/host/scheduler/live_room.hpp"
#include "server/os/threads.hpp"

namespace tickflock::host {

Scheduler::Scheduler(unsigned threads, Handlers handlers) : handlers_(std::move(handlers)) {
  for (unsigned count = 0; count < threads; ++count) threads_.emplace_back([this] { work(); });
}

Scheduler::~Scheduler() { stop(); }

void Scheduler::add(LiveRoom& room) {
  std::unique_lock lock(mutex_);
  queue({&room}, lock);
  wake_.notify_all();
}

void Scheduler::queue(const Turns::Account& account, std::unique_lock<std::mutex>& lock) {
  LiveRoom& room = *account.room;
  if (stopped_) {
    lock.unlock();
    handlers_.stopped(room);
    lock.lock();
    return;
  }
  turns_.add(account, room.deadline(), room.last_cost());
  if (awaited_ && room.deadline() < *awaited_) wake_.notify_all();
}

void Scheduler::stop() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  wake_.notify_all();
  Turns idle = std::exchange(turns_, {});
  lock.unlock();
  while (const auto turn = idle.take(Time::max())) handlers_.stopped(*turn->room);
}

void Scheduler::work() {
  os::name_thread("rooms");
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    if (const auto turn = turns_.take(Clock::now())) {
      if (!turns_.empty()) wake_.notify_one();  // to take the next, or to wait for it
      lock.unlock();
      const bool goes_on = handlers_.take_turn(*turn->room);
      lock.lock();
      if (goes_on) queue(*turn, lock);
    } else if (awaited_ || turns_.empty()) {
      wake_.wait(lock);
    } else {
      const Time deadline = awaited_.emplace(turns_.next_deadline());
      wake_.wait_until(lock, deadline);
      awaited_.reset();
    }
  }
}

}  // namespace tickflock::host
