#include "server/host/room/join.hpp"

#include <fmt/core.h>

#include "protocol/base/text.hpp"
#include "protocol/secure/tls.hpp"
#include "protocol/wire/constants.hpp"
#include "protocol/wire/messages.hpp"
#include "protocol/wire/pairs.hpp"

namespace tickflock::host {
namespace {

bool is_within_limits(const protocol::Pairs* options) {
  return options == nullptr ||
         (options->size() <= 2 * protocol::max_options && protocol::text_bytes(options) <= protocol::max_options_bytes);
}

/// Returns what is wrong with it, or nothing.
std::string read_lobby_request(const wire::Join& join, JoinRequest& request) {
  const wire::Match* match = join.match();
  if (!is_within_limits(join.options()) || (match != nullptr && !is_within_limits(match->options())))
    return fmt::format("a join has at most {} options, in {} bytes", protocol::max_options,
                       protocol::max_options_bytes);
  request.join_options = protocol::read_pairs(join.options());
  request.spectator = join.spectator();
  if (match == nullptr) return {};
  if (match->kind() > wire::MatchKind::MAX) return "this server does not know that kind of matchmaking";
  const std::string_view party = protocol::text_of(match->party());
  const unsigned most_members = party.empty() ? 1 : protocol::max_party_size;
  if (party.size() > protocol::max_party_bytes || match->party_size() == 0 || match->party_size() > most_members) {
    return fmt::format("a party needs a name of 1 to {} bytes, and 1 to {} members", protocol::max_party_bytes,
                       protocol::max_party_size);
  }
  request.match = {static_cast<Matchmaking::Kind>(match->kind()), protocol::read_pairs(match->options()),
                   std::string(party), match->party_size()};
  return {};
}

}  // namespace

Goodbye server_full(std::size_t max_clients) {
  return {Reason::full, fmt::format("the server is full, at {} players", max_clients)};
}

Goodbye address_full(std::size_t limit, std::string_view of_what) {
  return {Reason::full, fmt::format("your address is at its limit of {} {}", limit, of_what)};
}

Goodbye session_gone() { return {Reason::session_gone, "the session is gone; join anew"}; }

Refused stopping(bool resumable) {
  return {Refusal::stopping, {Reason::stopping, "the server is stopping", resumable}};
}

Refused room_full(const std::string& room, const Door::Look& door) {
  if (door.closing) return {Refusal::no_room, {Reason::no_room, fmt::format("the room {} is closing", room)}};
  if (door.locked) return {Refusal::room_locked, {Reason::full, fmt::format("the room {} is locked", room)}};
  if (door.taken < door.capacity) {
    return {Refusal::room_full,
            {Reason::full, fmt::format("the party is too large for the room {}, which has {} of {} seats free", room,
                                       door.capacity - door.taken, door.capacity)}};
  }
  return {Refusal::room_full, {Reason::full, fmt::format("the room {} is full, at {} players", room, door.taken)}};
}

Goodbye for_version(Goodbye goodbye, std::uint16_t version) {
  if (version >= 2) return goodbye;
  if (goodbye.reason == Reason::kicked) goodbye.reason = Reason::denied;
  if (goodbye.reason == Reason::closed) goodbye.reason = Reason::no_room;
  if (goodbye.reason == Reason::moved) goodbye.reason = Reason::unknown;
  return goodbye;
}

std::variant<JoinRequest, Goodbye> read_join(Bytes packet, const CheckToken& check_token, Counters& counters) {
  const auto refuse = [&](Refusal refusal, Reason reason, std::string text) {
    counters.count(refusal);
    return Goodbye{reason, std::move(text)};
  };
  const auto* root = protocol::verified<wire::ClientPacket>(packet);
  if (root == nullptr || root->join() == nullptr)
    return refuse(Refusal::bad_message, Reason::bad_message, "the first packet must hold a Join");
  const wire::Join& join = *root->join();
  if (join.version() < protocol::oldest_version) {
    return refuse(Refusal::version, Reason::version,
                  fmt::format("the client speaks protocol version {}, and this server needs {} or later",
                              join.version(), protocol::oldest_version));
  }
  const Bytes secret = protocol::bytes_of(join.secret());
  if (secret.size() < protocol::min_secret_bytes || secret.size() > protocol::max_secret_bytes) {
    return refuse(Refusal::bad_message, Reason::bad_message,
                  fmt::format("a session's secret must have {} to {} bytes", protocol::min_secret_bytes,
                              protocol::max_secret_bytes));
  }

  JoinRequest request{std::string(protocol::text_of(join.room())),
                      "",
                      protocol::sha256(secret),
                      join.resume(),
                      std::nullopt,
                      join.last_notice(),
                      join.attempt(),
                      join.epoch()};
  request.version = std::min(join.version(), protocol::version);
  request.holder = join.holder();
  if (join.view() != nullptr) request.view = protocol::from_wire(*join.view());
  if (request.view && !request.view->valid())
    return refuse(Refusal::bad_message, Reason::bad_message, "a view must be finite, with min no more than max");

  if (std::string problem = request.resume ? "" : read_lobby_request(join, request); !problem.empty())
    return refuse(Refusal::bad_message, Reason::bad_message, std::move(problem));

  // To resume, the secret is proof enough, and the token may have expired since.
  if (check_token && !request.resume) {
    Grant grant = check_token(protocol::text_of(join.token()));
    if (!grant.error.empty()) return refuse(Refusal::denied, Reason::denied, std::move(grant.error));
    if (request.room.empty()) request.room = grant.room;
    if (!grant.room.empty() && grant.room != request.room)
      return refuse(Refusal::denied, Reason::denied, "the token is for another room");
    request.account = std::move(grant.account);
    request.introduction.claims = std::move(grant.claims);
    request.token_names_room = !grant.room.empty();
  }
  request.names_room = !request.room.empty();
  if (request.room.empty()) request.room = main_room;
  if (!protocol::is_room_name(request.room))
    return refuse(Refusal::no_room, Reason::no_room, std::string(protocol::room_name_rule));
  return request;
}

}  // namespace tickflock::host
