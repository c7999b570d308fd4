#include "server/host/room/doorman.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tickflock::host {
namespace {

std::string within_limit(std::string_view reason, const char* fallback) {
  return reason.empty() ? fallback : std::string(detail::clip(reason, protocol::max_reason_bytes));
}

}  // namespace

void Doorman::post_sign(const detail::Stage& stage) {
  const detail::MatchState& match = stage.match;
  if (std::exchange(posted_revision_, match.revision) == match.revision) return;
  plan_.door->post({stage.options, plan_.access, std::min(match.capacity, settings_.max_room_players),
                    match.locked || closing_, closing_.has_value(), match.listing});
}

bool Doorman::must_choose_again(const JoinRequest& request) const {
  if (!request.match || request.names_room) return false;
  if (closing_) return true;
  const Door::Look door = plan_.door->look(request.account);
  if (request.spectator || request.party != 0 || door.has_account) return false;
  // One with no seat came for its account's session, which has ended since.
  return !request.seat || door.locked || roster_.seated() >= door.capacity;
}

std::variant<Seat, Refused> Doorman::find_place(const JoinRequest& request, const SessionPolicy& policy) const {
  if (closing_) return room_full(room_, plan_.door->look());
  if (request.spectator) {
    if (policy.spectators == 0) return Refused{Refusal::denied, {Reason::denied, "this room takes no spectators"}};
    if (roster_.spectators() < policy.spectators) return Seat();
    return Refused{Refusal::room_full,
                   {Reason::full, fmt::format("the room {} is full, at {} spectators", room_, policy.spectators)}};
  }
  if (request.seat) return request.seat;
  const std::vector<Seat> seats = plan_.door->take(1);
  if (seats.empty()) return room_full(room_, plan_.door->look());
  return seats[0];
}

std::variant<Doorman::Admitted, Refused> Doorman::admit(const JoinRequest& request, const Introduction& introduction,
                                                        const detail::Stage& stage, Time now) {
  const SecondLogin policy = second_login(stage);
  Session* earlier = policy == SecondLogin::allow ? nullptr : roster_.find_account(request.account, request.spectator);
  if (earlier != nullptr && policy == SecondLogin::refuse)
    return Refused{Refusal::second_login, {Reason::denied, "this account is in the room already"}};

  auto place = earlier != nullptr ? earlier->seat : find_place(request, stage.policy);
  if (const Refused* refused = std::get_if<Refused>(&place)) return *refused;
  const PlayerJoined joined{request.account, introduction.claims, request.spectator, request.party};
  if (const std::string reason = stage.check_join ? stage.check_join(joined, introduction.options) : "";
      !reason.empty())
    return Refused{Refusal::game_check, {Reason::denied, within_limit(reason, "")}};

  if (earlier != nullptr) {
    news.farewells.emplace_back(earlier->key, taken_over());
    roster_.hand_over(*earlier, request.key, now);
    earlier->last_command = request.last_command;
    return Admitted{earlier, false};
  }
  auto begun = roster_.begin(request, std::get<Seat>(std::move(place)));
  if (const Refused* refused = std::get_if<Refused>(&begun)) return *refused;
  Session& session = *std::get<Session*>(begun);
  session.last_command = request.last_command;
  if (!introduction.claims.empty() || !introduction.options.empty())
    session.introduction = std::make_shared<const Introduction>(introduction);
  note_login(session, stage);
  return Admitted{&session, true};
}

std::variant<Doorman::Admitted, Refused> Doorman::admit_onlooker(const JoinRequest& request) {
  if (closing_) return room_full(room_, plan_.door->look());
  const auto begun = roster_.begin(request, Seat());
  if (const Refused* refused = std::get_if<Refused>(&begun)) return *refused;
  return Admitted{std::get<Session*>(begun), true};
}

Session& Doorman::restore(PlayerId player, const SessionKey& key, const std::string& account, bool spectator,
                          const detail::Stage& stage) {
  Session& session = roster_.restore(player, key, account, spectator ? Seat() : plan_.door->take_anyway());
  note_login(session, stage);
  return session;
}

void Doorman::note_login(Session& session, const detail::Stage& stage) const {
  if (second_login(stage) != SecondLogin::allow && !session.account.empty() && !session.is_spectator())
    session.login = plan_.door->note_account(session.account);
}

bool Doorman::dismiss(Session& session, Goodbye goodbye) {
  if (!roster_.dismiss(session, goodbye)) return false;
  session.login.reset();
  if (!goodbye.resumable) news.farewells.emplace_back(session.key, std::move(goodbye));
  return true;
}

bool Doorman::kick(PlayerId player, std::string_view reason) {
  Session* session = roster_.find(player);
  return session != nullptr && dismiss(*session, {Reason::kicked, within_limit(reason, "you were kicked")});
}

void Doorman::close(std::string_view reason) {
  if (closing_) return;
  closing_ = within_limit(reason, "the room has closed");
  posted_revision_.reset();
  for (auto& [player, session] : roster_.sessions()) dismiss(session, {Reason::closed, *closing_});
}

// Their goodbye is resumable, so each client comes back as after any lost connection. The lobby then knows its key, and
// makes this join in place of the resume. A client therefore needs no new token, and follows even if the goodbye is
// lost.
void Doorman::send_on(std::span<const PlayerId> players, const NextRoom& next) {
  const std::size_t first = news.moves.size();
  for (const PlayerId player : players) {
    Session* session = roster_.find(player);
    if (session == nullptr || session->leaving || !dismiss(*session, {Reason::moved, "going on to another room", true}))
      continue;
    news.moves.push_back({.room = next.room,
                          .account = session->account,
                          .key = session->key,
                          .names_room = !next.room.empty(),
                          .spectator = next.as_spectators,
                          .introduction = session->introduction ? *session->introduction : Introduction(),
                          .sent_from = room_,
                          .last_command = session->last_command});
  }
  const Matchmaking match{
      next.is_private ? Matchmaking::Kind::create_private : Matchmaking::Kind::join_or_create, next.options,
      // Longer than any name that a client can give.
      fmt::format("{:064x}/{}", epoch_, ++parties_sent_), static_cast<unsigned>(news.moves.size() - first)};
  for (JoinRequest& move : std::span(news.moves).subspan(first)) move.match = match;
}

}  // namespace tickflock::host
