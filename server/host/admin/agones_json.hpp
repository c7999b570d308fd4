#pragma once

#include <string>

#include "protocol/base/text.hpp"
#include "server/cli/json.hpp"

namespace tickflock::admin {

/// The value at a JSON pointer in what the sidecar said, as text that is safe to log; empty if there is none. The API
/// writes some numbers as strings, so no difference is made.
inline std::string text_at(const cli::Json& json, const char* pointer) {
  const cli::Json::json_pointer path(pointer);
  if (!json.contains(path) || json.at(path).is_null()) return {};
  const cli::Json& value = json.at(path);
  return protocol::printable(value.is_string() ? value.get<std::string>() : value.dump());
}

}  // namespace tickflock::admin
