#pragma once

#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "protocol/base/text.hpp"

namespace tickflock::host {

/// Runs a game's code, and returns what it threw.
template <class Action>
std::optional<std::string> failure_of(Action&& action) {
  try {
    std::forward<Action>(action)();
    return std::nullopt;
  } catch (const std::exception& error) {
    return protocol::printable(error.what(), 1024);
  } catch (...) {
    return "it threw something that is not a std::exception";
  }
}

}  // namespace tickflock::host
