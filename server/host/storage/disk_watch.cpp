#include "server/host/storage/disk_watch.hpp"

#include <spdlog/spdlog.h>

#include "server/os/pause.hpp"
#include "server/os/threads.hpp"

namespace tickflock::storage {
namespace {

using namespace std::chrono_literals;

constexpr auto stall_time = 2s;
constexpr auto check_interval = 250ms;

}  // namespace

DiskWatch::Wait::Wait(DiskWatch& watch, std::string path) : watch_(watch) {
  const std::lock_guard lock(watch_.mutex_);
  entry_ = watch_.oldest_first_.insert(watch_.oldest_first_.end(), {std::move(path), Clock::now()});
}

DiskWatch::Wait::~Wait() {
  const std::lock_guard lock(watch_.mutex_);
  watch_.oldest_first_.erase(entry_);
}

DiskWatch::DiskWatch(host::Counters& counters)
    : counters_(counters), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void DiskWatch::run(const std::stop_token& stop) {
  os::name_thread("disk watch");
  while (os::pause(stop, check_interval)) {
    const std::lock_guard lock(mutex_);
    const Duration waited = oldest_first_.empty() ? 0s : Clock::now() - oldest_first_.front().since;
    const bool stalled = waited >= stall_time;
    const bool was_stalled = counters_.disk_stall_seconds.exchange(stalled ? to_seconds(waited) : 0) != 0;
    if (stalled && !was_stalled) {
      spdlog::error("the disk has not answered for {:.0f} s, on {}; play goes on, but is not being stored",
                    to_seconds(waited), oldest_first_.front().path);
    }
    if (was_stalled && !stalled) spdlog::info("the disk answers again");
  }
}

}  // namespace tickflock::storage
