#include "server/host/program/signals.hpp"

#include <spdlog/spdlog.h>

#include <atomic>
#include <cstdlib>

#include "server/host/program/logging.hpp"
#include "server/os/threads.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

/// The docs promise 8 s.
constexpr auto max_stopping_time = 7500ms;
constexpr auto max_finishing_time = 1s;
constexpr timespec check_interval{0, 50'000'000};

std::atomic<bool> hangup = false;

/// Unless the game has a handler of its own. One that it installs later takes this one's place.
void handle(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return;
  action.sa_handler = [](int which) {
    if (which == SIGHUP) hangup = true;
  };
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

Signals::Signals(Duration grace) : grace_(grace) {
  // Tools send the last two to have logs reopened. They mean nothing here, but must not kill the server.
  for (const int signal : {SIGHUP, SIGUSR1, SIGUSR2}) handle(signal);
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

bool Signals::take_hangup() { return hangup.exchange(false); }

void Signals::run(const std::stop_token& stop) {
  os::name_thread("signals");
  while (!stop.stop_requested()) {
    const bool signalled = sigtimedwait(&signals_, nullptr, &check_interval) > 0;
    const std::lock_guard lock(mutex_);
    if (signalled) end_within((++stop_signals_ == 1 ? grace_ : 0s) + max_stopping_time);
    end_if_overdue();
  }
}

void Signals::end_within(Duration time) {
  deadline_ = std::min(deadline_, Clock::now() + time);
  changed_.notify_all();
}

void Signals::request_stop() {
  const std::lock_guard lock(mutex_);
  end_within(grace_ + max_stopping_time);
}

void Signals::shorten_grace(Duration left) {
  const std::lock_guard lock(mutex_);
  end_within(std::max(left, Duration::zero()) + max_stopping_time);
}

void Signals::wait_for_stop() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return deadline_ != Time::max(); });
}

bool Signals::wait_for_second_signal(Duration timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [&] { return stop_signals_ >= 2; });
}

void Signals::finishing(int status) {
  const std::lock_guard lock(mutex_);
  status_ = status;
  end_within(max_finishing_time);
}

void Signals::end_if_overdue() const {
  if (Clock::now() < deadline_) return;
  if (!status_) {
    spdlog::error(
        "a room did not finish its opening, its tick, its save or its teardown, so the server stops without it");
    wait_for_log();
  }
  std::_Exit(status_.value_or(1));
}

}  // namespace tickflock::host
