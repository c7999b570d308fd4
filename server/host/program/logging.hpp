#pragma once

#include <cstdint>
#include <memory>

namespace spdlog::sinks {
class sink;
}

namespace tickflock::host {

enum class LogLevel : std::uint8_t { debug, info, warning, error };
enum class LogFormat : std::uint8_t { text, json };

/// Passes on the first few of lines that differ only in numbers and room, then says how many it left out.
std::shared_ptr<spdlog::sinks::sink> limit_repeats(std::shared_ptr<spdlog::sinks::sink> next);

/// Gives the lines logged so far a moment to be written, before something else is printed.
void wait_for_log();

/// While it lives, spdlog's default logger writes to standard error from a thread of its own, so that a slow
/// terminal or pipe holds up no tick.
class Logging {
 public:
  Logging(LogLevel level, LogFormat format);
  Logging(const Logging&) = delete;
  Logging& operator=(const Logging&) = delete;
  ~Logging();

 private:
  std::shared_ptr<void> thread_;
};

}  // namespace tickflock::host
