#include "server/host/scheduler/thread_crew.hpp"

#include "server/host/transport/udp_socket.hpp"
#include "server/os/threads.hpp"

namespace tickflock::host {
namespace {

/// Returns what the work threw, if anything. A thread's datagrams leave before another can send to the same client.
std::exception_ptr take_part(const std::function<void(unsigned)>& work, unsigned member) {
  try {
    work(member);
    UdpSocket::flush();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

ThreadCrew::ThreadCrew(unsigned threads_for_a_room, unsigned helpers) : size_(threads_for_a_room) {
  while (threads_.size() < helpers) threads_.emplace_back([this] { help(); });
}

ThreadCrew::~ThreadCrew() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  called_.notify_all();
}

void ThreadCrew::run(const std::function<void(unsigned)>& work) {
  Call call{work};
  std::unique_lock lock(mutex_);
  open_calls_.push_back(&call);
  lock.unlock();
  for (unsigned member = 1; member < size_; ++member) called_.notify_one();
  const std::exception_ptr own_failure = take_part(work, 0);

  lock.lock();
  std::erase(open_calls_, &call);
  finished_.wait(lock, [&] { return call.helpers_at_work == 0; });
  if (own_failure || call.failure) std::rethrow_exception(own_failure ? own_failure : call.failure);
}

void ThreadCrew::help() {
  os::name_thread("room helper");
  std::unique_lock lock(mutex_);
  while (true) {
    called_.wait(lock, [&] { return stopping_ || !open_calls_.empty(); });
    if (stopping_) return;
    Call& call = *open_calls_.front();
    const unsigned member = call.members++;
    if (call.members == size_) open_calls_.erase(open_calls_.begin());
    ++call.helpers_at_work;
    lock.unlock();
    const std::exception_ptr failure = take_part(call.work, member);
    lock.lock();
    if (failure) call.failure = failure;
    if (--call.helpers_at_work == 0) finished_.notify_all();
  }
}

}  // namespace tickflock::host
