#include "server/host/room/join.hpp"

#include <fmt/core.h>

#include "protocol/base/text.hpp"
#include "protocol/secure/tls.hpp"
#include "protocol/wire/constants.hpp"
#include "protocol/wire/messages.hpp"

namespace tickflock::host {

Goodbye server_full(std::size_t max_clients) {
  return {Reason::full, fmt::format("the server is full, at {} players", max_clients)};
}

Goodbye address_full(std::size_t limit, std::string_view of_what) {
  return {Reason::full, fmt::format("your address is at its limit of {} {}", limit, of_what)};
}

Goodbye session_gone() { return {Reason::session_gone, "the session is gone; join anew"}; }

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

  // To resume, the secret is proof enough, and the token may have expired since.
  if (check_token && !request.resume) {
    Grant grant = check_token(protocol::text_of(join.token()));
    if (!grant.error.empty()) return refuse(Refusal::denied, Reason::denied, std::move(grant.error));
    if (request.room.empty()) request.room = grant.room;
    if (!grant.room.empty() && grant.room != request.room)
      return refuse(Refusal::denied, Reason::denied, "the token is for another room");
    request.account = std::move(grant.account);
  }
  if (request.room.empty()) request.room = main_room;
  if (!protocol::is_room_name(request.room))
    return refuse(Refusal::no_room, Reason::no_room, std::string(protocol::room_name_rule));
  return request;
}

}  // namespace tickflock::host
