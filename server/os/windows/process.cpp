#include "server/os/process.hpp"

#include <windows.h>

#include <boost/nowide/convert.hpp>
#include <limits>

namespace tickflock::os {

// Windows has no signal for a failed write, and no limit on a process's sockets.
void survive_failed_writes() {}
std::size_t raise_open_file_limit() { return std::numeric_limits<std::size_t>::max(); }

// Not std::clock(), which counts the time that has passed here.
Duration cpu_time() {
  using Units = std::chrono::duration<std::uint64_t, std::ratio<1, 10'000'000>>;
  const auto length = [](FILETIME time) {
    return Units((std::uint64_t{time.dwHighDateTime} << 32U) | time.dwLowDateTime);
  };
  FILETIME started{};
  FILETIME ended{};
  FILETIME kernel{};
  FILETIME user{};
  GetProcessTimes(GetCurrentProcess(), &started, &ended, &kernel, &user);
  return std::chrono::duration_cast<Duration>(length(kernel) + length(user));
}

bool errors_go_to_a_terminal() {
  HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(errors, &mode) != 0 &&
         SetConsoleMode(errors, mode | DWORD{ENABLE_VIRTUAL_TERMINAL_PROCESSING}) != 0;
}

std::FILE* open_to_read(const std::string& path) { return _wfopen(boost::nowide::widen(path).c_str(), L"rb"); }

}  // namespace tickflock::os
