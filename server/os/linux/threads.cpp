#include "server/os/threads.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace tickflock::os {

void name_thread(const char* name, bool background) {
  constexpr int background_niceness = 10;
  pthread_setname_np(pthread_self(), name);
  if (background) setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), background_niceness);
}

unsigned usable_cores(const std::filesystem::path& cgroup_root, const std::filesystem::path& membership) {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const auto limit = [&](std::istream& quota_in, std::istream& period_in) {
    double quota = 0;
    double period = 0;
    if (quota_in >> quota && period_in >> period && quota > 0 && period > 0)
      cores = std::min(cores, std::ceil(quota / period));
  };
  const auto limit_v2 = [&](const std::filesystem::path& folder) {
    std::ifstream file(folder / "cpu.max");  // "200000 100000", or "max 100000" for none
    limit(file, file);
  };

  limit_v2(cgroup_root);
  std::ifstream groups(membership);
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path folder = cgroup_root;
    for (const auto& part : std::filesystem::path(line.substr(4))) limit_v2(folder /= part);
  }
  std::ifstream quota_v1(cgroup_root / "cpu/cpu.cfs_quota_us");
  std::ifstream period_v1(cgroup_root / "cpu/cpu.cfs_period_us");
  limit(quota_v1, period_v1);
  return static_cast<unsigned>(std::max(1.0, cores));
}

}  // namespace tickflock::os
