#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace tickflock::cli {

using Json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8 are replaced, so that no player's text can make it throw.
inline std::string to_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace tickflock::cli
