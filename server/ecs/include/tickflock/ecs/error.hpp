#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace tickflock::ecs {

enum class ErrorKind : std::uint8_t {
  destroyed,
  already_has,
  missing,
  not_unique,
  duplicate_key,
  not_single,
  already_retained,
  not_retained,
  still_retained,
  bad_matcher,
  too_many_entities,
  bad_argument,
};

/// Misuse of the ECS. Thrown in every build type. The one add, replace or remove that is refused changes nothing.
class Error : public std::logic_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::logic_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace tickflock::ecs
