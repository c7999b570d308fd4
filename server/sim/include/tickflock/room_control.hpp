#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <tickflock/detail/any_world.hpp>
#include <tickflock/detail/record.hpp>
#include <utility>
#include <vector>

namespace tickflock {

/// Where a game sends players on to.
struct NextRoom {
  /// It is opened with the options if it is not open. With no name, matchmaking chooses a room by the options.
  std::string room = {};
  TextMap options = {};
  /// With no name: a new private room.
  bool is_private = false;
  bool as_spectators = false;
};

/// The part of a World that runs its room: who is in it, how it is found, and its jobs. docs/matches.md is the guide.
///
/// It is for the server's systems. In a client's shared systems it does nothing.
class RoomControl {
 public:
  // Sessions. Call the first three in set_up.

  void set_policy(const SessionPolicy& policy) { stage_.policy = policy; }

  /// `check` returns why a join is refused, or an empty text. It runs between two ticks, and a replay does not run it,
  /// so it may read the world and must not change it. The world never hears of a player whom it refuses.
  void check_joins(std::function<std::string(const PlayerJoined&)> check) {
    stage_.check_join = [check = std::move(check)](const PlayerJoined& joined, Bytes) { return check(joined); };
  }

  /// The same, with the player's join options.
  template <class Options>
  void check_joins(std::type_identity_t<std::function<std::string(const PlayerJoined&, const Options&)>> check) {
    static_assert(detail::Reflect<Options>::role == Role::join_options, "this table is not marked (join_options)");
    stage_.check_join = [check = std::move(check)](const PlayerJoined& joined, Bytes table) {
      return check(joined, detail::read_record<Options>(table));
    };
  }

  /// Ends the session once it has the events sent so far, or after a second. The world takes nothing more from that
  /// player, and PlayerLeft follows. Does nothing if they have left.
  void kick(PlayerId player, std::string_view reason) { stage_.outbox.kick(player, reason); }

  /// Likewise within 5 s, but their clients go on to another room, as one party. Throws std::invalid_argument for a
  /// name that no room can have, or for over 64 players.
  void send_to_room(const std::vector<PlayerId>& players, const NextRoom& next);

  // The room. All of this is saved with the world.

  /// What the room was opened with. Throws std::logic_error in a client, which is not told.
  template <class Options>
  [[nodiscard]] Options options() const {
    static_assert(detail::Reflect<Options>::role == Role::room_options, "this table is not marked (room_options)");
    return detail::read_record<Options>(options_table());
  }

  /// How many seats there are, up to --max-room-players. Lowering it sends nobody away.
  void set_capacity(std::size_t seats) { change().capacity = seats; }
  /// A locked room takes no new players, apart from the members of a party for whom seats are reserved already.
  void lock() { change().locked = true; }
  void unlock() { change().locked = false; }
  /// What anyone who lists the rooms is shown. Throws std::length_error for over 8 entries or 256 bytes.
  void set_listing(TextMap listing);
  /// While a match is running, a server that is told to stop waits for up to --match-grace-seconds.
  void set_match_running(bool running);
  /// Sends everyone away as kick() does, within 5 s. The room closes when they have gone and its jobs have ended.
  void close(std::string_view reason) { stage_.outbox.close_room(reason); }

  /// Starts slow work, off the tick. A later tick has an Input entity with JobEnded, whose Sender is `player`, even if
  /// they have left. Throws std::length_error for a request of over 1 MiB, or with a compound of over 256 KiB.
  template <class Request>
  JobId start_job(const Request& request, PlayerId player = 0) {
    static_assert(detail::Reflect<Request>::role == Role::job, "only a table marked (job) can be started");
    const Type& type = detail::type_of<Request>();
    return add_job(type,
                   {player, detail::Reflect<Request>::index, detail::write_table(type, detail::values_of(request))});
  }

 private:
  template <class Types>
  friend class World;
  friend detail::StageAccess;

  explicit RoomControl(detail::Stage& stage) : stage_(stage) {}

  detail::MatchState& change() {
    ++stage_.match.revision;
    return stage_.match;
  }
  [[nodiscard]] Bytes options_table() const;
  JobId add_job(const Type& type, detail::PendingJob job);

  detail::Stage& stage_;
};

}  // namespace tickflock
