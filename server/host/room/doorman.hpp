#pragma once

#include <optional>
#include <span>
#include <string>
#include <tickflock/room_control.hpp>
#include <variant>

#include "server/host/room/room_news.hpp"
#include "server/host/room/roster.hpp"

namespace tickflock::host {

/// Lets players into a room by the game's rules, sends them away or on, and keeps the room's Door up to date.
class Doorman {
 public:
  /// The session of a join, and whether the game has yet to hear of its player.
  struct Admitted {
    Session* session;
    bool is_new;
  };

  Doorman(std::string room, std::uint64_t epoch, const RoomSettings& settings, Roster& roster, RoomPlan plan)
      : room_(std::move(room)), epoch_(epoch), settings_(settings), roster_(roster), plan_(std::move(plan)) {}

  /// Tells the lobby what the game has said of its room, if that has changed.
  void post_sign(const detail::Stage& stage);

  // For a join whose key the room does not know.

  /// Whether matchmaking chose this room for it, and would not choose it now.
  [[nodiscard]] bool must_choose_again(const JoinRequest& request) const;
  /// Passes on an exception from the game's check.
  std::variant<Admitted, Refused> admit(const JoinRequest& request, const Introduction& introduction,
                                        const detail::Stage& stage, Time now);
  /// The game has no say in who watches its recording.
  std::variant<Admitted, Refused> admit_onlooker(const JoinRequest& request);
  Session& restore(PlayerId player, const SessionKey& key, const std::string& account, bool spectator,
                   const detail::Stage& stage);

  /// False if there is no such player, or they are being sent away already.
  bool kick(PlayerId player, std::string_view reason);
  void send_on(std::span<const PlayerId> players, const NextRoom& next);
  /// Sends everyone away, and lets nobody in from now on.
  void close(std::string_view reason);

  [[nodiscard]] const RoomPlan& plan() const { return plan_; }
  /// The reason, once the room is closing.
  [[nodiscard]] const std::optional<std::string>& closing() const { return closing_; }
  /// Seats that are taken for players who have not come yet.
  [[nodiscard]] bool has_reservations() const { return plan_.door->look().taken > roster_.seated(); }

  RoomNews news;

 private:
  [[nodiscard]] SecondLogin second_login(const detail::Stage& stage) const {
    return settings_.second_login.value_or(stage.policy.second_login);
  }
  /// A null seat for a spectator.
  [[nodiscard]] std::variant<Seat, Refused> find_place(const JoinRequest& request, const SessionPolicy& policy) const;
  void note_login(Session& session, const detail::Stage& stage) const;
  bool dismiss(Session& session, Goodbye goodbye);

  std::string room_;
  std::uint64_t epoch_;
  const RoomSettings& settings_;
  Roster& roster_;
  RoomPlan plan_;
  std::optional<std::string> closing_;
  /// That of the game's state, as the sign has it. Nothing if the sign is out of date for another reason.
  std::optional<std::uint64_t> posted_revision_;
  std::uint64_t parties_sent_ = 0;
};

}  // namespace tickflock::host
