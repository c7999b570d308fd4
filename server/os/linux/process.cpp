#include "server/os/process.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

namespace tickflock::os {

void survive_failed_writes() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
}

std::size_t raise_open_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

Duration cpu_time() { return from_seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

bool errors_go_to_a_terminal() { return isatty(STDERR_FILENO) != 0; }

std::FILE* open_to_read(const std::string& path) { return std::fopen(path.c_str(), "rb"); }

}  // namespace tickflock::os
