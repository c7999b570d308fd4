#include "client-sim/c/errors.hpp"

#include <array>
#include <tickflock/detail/utf8.hpp>

namespace {

constexpr std::size_t max_error_bytes = 1023;
thread_local std::array<char, max_error_bytes + 1> last_error{};

}  // namespace

tickflock_status tickflock::c::fail(tickflock_status status, std::string_view message) noexcept {
  *std::ranges::copy(detail::clip(message, max_error_bytes), last_error.begin()).out = '\0';
  return status;
}

uint32_t tickflock_api_version() { return TICKFLOCK_API_VERSION; }

const char* tickflock_error() { return last_error.data(); }
