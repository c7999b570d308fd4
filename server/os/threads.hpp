#pragma once

#include <filesystem>

namespace tickflock::os {

/// Names this thread for top and gdb. A background thread gives way to the ticks when cores are short.
void name_thread(const char* name, bool background = false);

/// How many cores the process may use: the fewest of its affinity and its container's CPU limit.
unsigned usable_cores(const std::filesystem::path& cgroup_root = "/sys/fs/cgroup",
                      const std::filesystem::path& membership = "/proc/self/cgroup");

}  // namespace tickflock::os
