#include "server/host/lobby/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/base/text.hpp"
#include "server/host/lobby/json_table.hpp"

namespace tickflock::host {
namespace {

void apply_token(const Schema& schema, JoinRequest& request) {
  const TextMap& claims = request.introduction.claims;
  // To a game with no room options, that claim is one like any other.
  const bool has_options = claims.contains("options") && detail::options_type(schema, Role::room_options) != nullptr;
  if (!has_options && !request.token_names_room) return;
  if (const auto& match = request.match) {
    const bool wants_another_room = request.token_names_room && match->kind == Matchmaking::Kind::create_private;
    if (wants_another_room || !match->options.empty())
      throw BadValue(
          fmt::format("the token decides the {}", request.token_names_room ? "room and its options" : "options"));
  }
  if (!has_options) return;
  if (!request.match) request.match.emplace();
  request.match->options = texts_from_json("the token's options", claims.at("options"));
}

}  // namespace

std::vector<std::uint8_t> read_options(const Schema& schema, Role role, const TextMap& given) {
  if (const Type* type = detail::options_type(schema, role)) return table_from_texts(*type, given);
  if (given.empty()) return {};
  throw BadValue(fmt::format("{} has no {} options, so it has no {}", schema.name(),
                             role == Role::room_options ? "room" : "join",
                             protocol::printable(given.begin()->first, 64)));
}

TextMap option_texts(const Schema& schema, Bytes table) {
  const Type* type = detail::options_type(schema, Role::room_options);
  return type != nullptr ? texts_of(*type, table) : TextMap();
}

TextMap respell(const Schema& schema, TextMap given) {
  const TextMap defaults = option_texts(schema, read_options(schema, Role::room_options, {}));
  TextMap options = given;
  std::erase_if(options, [&](const auto& option) { return !defaults.contains(option.first); });
  for (const auto& [name, text] : option_texts(schema, read_options(schema, Role::room_options, options))) {
    if (given.contains(name)) given[name] = text;
  }
  return given;
}

void settle_options(const Schema& schema, JoinRequest& request) {
  request.introduction.options = read_options(schema, Role::join_options, request.join_options);
  if (!request.match || request.match->kind != Matchmaking::Kind::list) apply_token(schema, request);
}

}  // namespace tickflock::host
