#include "server/host/program/signals.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "server/host/net/threads.hpp"
#include "server/host/program/logging.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

/// The docs promise 8 s.
constexpr auto max_stopping_time = 7500ms;
constexpr auto max_finishing_time = 1s;
constexpr timespec check_interval{0, 50'000'000};

bool game_handles(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

}  // namespace

Signals::Signals(Duration grace) : grace_(grace) {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals_, signal);
  // Tools send the last two to have logs reopened. They mean nothing here, but must not kill the server.
  for (const int signal : {SIGHUP, SIGUSR1, SIGUSR2}) {
    if (!game_handles(signal)) sigaddset(&signals_, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Signals::run(const std::stop_token& stop) {
  name_thread("signals");
  while (!stop.stop_requested()) {
    const int signal = sigtimedwait(&signals_, nullptr, &check_interval);
    if (signal == SIGINT || signal == SIGTERM) request_stop();
    if (signal == SIGHUP) hangup_ = true;
    end_if_overdue();
  }
}

void Signals::request_stop() {
  const std::lock_guard lock(mutex_);
  const Duration grace = ++stop_requests_ == 1 ? grace_ : 0s;
  deadline_ = std::min(deadline_, Clock::now() + grace + max_stopping_time);
  changed_.notify_all();
}

bool Signals::wait_for_stop(unsigned requests, Duration timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [&] { return stop_requests_ >= requests; });
}

void Signals::finishing(int status) {
  const std::lock_guard lock(mutex_);
  status_ = status;
  deadline_ = std::min(deadline_, Clock::now() + max_finishing_time);
}

void Signals::end_if_overdue() {
  const std::lock_guard lock(mutex_);
  if (Clock::now() < deadline_) return;
  if (!status_) {
    spdlog::error("a room did not finish its tick, its save or its teardown, so the server stops without it");
    wait_for_log();
  }
  _exit(status_.value_or(1));
}

}  // namespace tickflock::host
