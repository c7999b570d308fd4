#include "server/host/program/logging.hpp"

#include <fmt/chrono.h>
#include <spdlog/async.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <cctype>
#include <map>
#include <mutex>

#include "server/cli/json.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;
using spdlog::details::log_msg;

constexpr std::size_t max_queued_lines = 2048;
constexpr unsigned max_repeats = 20;
constexpr auto repeat_period = 10s;
/// Lines of further kinds are counted as one kind.
constexpr std::size_t max_kinds = 64;

std::string kind_of(std::string_view line) {
  if (line.starts_with("room ")) line.remove_prefix(std::min(line.size(), line.find(": ") + 2));
  std::string kind;
  for (const char letter : line.substr(0, 200)) {
    if (std::isdigit(static_cast<unsigned char>(letter)) == 0) {
      kind += letter;
    } else if (!kind.ends_with('#')) {
      kind += '#';
    }
  }
  return kind;
}

class RepeatLimiter final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit RepeatLimiter(spdlog::sink_ptr next) : next_(std::move(next)) {}
  ~RepeatLimiter() override {
    const std::lock_guard lock(mutex_);  // ThreadSanitizer cannot see the count of owners inside spdlog's library
    end_period(spdlog::log_clock::now());
  }

 private:
  void sink_it_(const log_msg& message) override {
    if (message.time - period_start_ >= repeat_period || message.time < period_start_ - repeat_period)
      end_period(message.time);
    std::string kind = kind_of({message.payload.data(), message.payload.size()});
    if (counts_.size() >= max_kinds && !counts_.contains(kind))
      kind = message.level >= spdlog::level::warn ? "other warnings" : "other lines";
    if (++counts_[kind] <= max_repeats) next_->log(message);
  }

  void flush_() override {
    if (const auto now = spdlog::log_clock::now(); now - period_start_ >= repeat_period) end_period(now);
    next_->flush();
  }

  void end_period(spdlog::log_clock::time_point now) {
    for (const auto& [kind, count] : counts_) {
      if (count > max_repeats)
        next_->log(log_msg("", spdlog::level::info,
                           fmt::format("{} more like this were left out: {}", count - max_repeats, kind)));
    }
    counts_.clear();
    period_start_ = now;
  }

  spdlog::sink_ptr next_;
  std::map<std::string, unsigned> counts_;
  spdlog::log_clock::time_point period_start_;
};

class JsonFormatter final : public spdlog::formatter {
 public:
  void format(const log_msg& message, spdlog::memory_buf_t& out) override {
    const auto milliseconds =
        std::chrono::duration_cast<std::chrono::milliseconds>(message.time.time_since_epoch()).count() % 1000;
    const std::string line =
        cli::to_text({
            {"time",
             fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(spdlog::log_clock::to_time_t(message.time)), milliseconds)},
            {"level", fmt::to_string(spdlog::level::to_string_view(message.level))},
            {"message", fmt::to_string(message.payload)},
        }) +
        "\n";
    out.append(line);
  }

  [[nodiscard]] std::unique_ptr<formatter> clone() const override { return std::make_unique<JsonFormatter>(); }
};

}  // namespace

spdlog::sink_ptr limit_repeats(spdlog::sink_ptr next) { return std::make_shared<RepeatLimiter>(std::move(next)); }

void wait_for_log() { std::this_thread::sleep_for(50ms); }

Logging::Logging(LogLevel level, LogFormat format) {
  auto terminal = std::make_shared<spdlog::sinks::stderr_color_sink_mt>();
  if (format == LogFormat::json) {
    terminal->set_formatter(std::make_unique<JsonFormatter>());
  } else {
    terminal->set_pattern("%Y-%m-%d %T.%e %^%-7l%$ %v");
  }
  auto thread = std::make_shared<spdlog::details::thread_pool>(max_queued_lines, 1);
  auto logger = std::make_shared<spdlog::async_logger>("", limit_repeats(std::move(terminal)), thread,
                                                       spdlog::async_overflow_policy::overrun_oldest);
  logger->set_level(static_cast<spdlog::level::level_enum>(spdlog::level::debug + static_cast<int>(level)));
  spdlog::set_default_logger(std::move(logger));
  thread_ = std::move(thread);
}

Logging::~Logging() {
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(""));
  thread_.reset();  // writes what is queued
}

}  // namespace tickflock::host
