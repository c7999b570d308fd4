#pragma once

#include <tickflock.h>

#include <algorithm>
#include <initializer_list>
#include <stdexcept>
#include <string_view>

// How the C API reports what went wrong. WebAssembly cannot catch, so every mistake that a caller can make is found by
// a check and returned. guard() is for what is left on other platforms, such as running out of memory.
namespace tickflock::c {

/// Leaves the message for tickflock_error(), and returns the status.
tickflock_status fail(tickflock_status status, std::string_view message) noexcept;

inline tickflock_status bad_argument(std::string_view message) { return fail(TICKFLOCK_BAD_ARGUMENT, message); }
inline tickflock_status bad_time() { return bad_argument("`now` is not a time from tickflock_now()"); }
inline tickflock_status no_schema_yet() {
  return fail(TICKFLOCK_WRONG_STATE, "the server's schema has not come yet; wait for the welcome");
}

/// TICKFLOCK_OK if there is no problem.
inline tickflock_status status_of(tickflock_status status, std::string_view problem) {
  if (problem.empty()) return TICKFLOCK_OK;
  return fail(status, problem);
}

/// Runs the body of a C function, if none of the pointers that it needs is null. No exception gets out.
template <class Body>
tickflock_status guard(std::initializer_list<const void*> needed, Body body) noexcept {
  if (std::ranges::count(needed, nullptr) != 0) return bad_argument("an argument that is needed is NULL");
  try {
    return body();
  } catch (const std::invalid_argument& error) {
    return bad_argument(error.what());
  } catch (const std::exception& error) {
    return fail(TICKFLOCK_FAILED, error.what());
  } catch (...) {
    return fail(TICKFLOCK_FAILED, "the handler threw something that is not a std::exception");
  }
}

}  // namespace tickflock::c
