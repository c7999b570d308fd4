#pragma once

#include <functional>
#include <optional>
#include <string>
#include <tickflock/room_settings.hpp>
#include <vector>

#include "server/host/lobby/directory.hpp"
#include "server/host/lobby/expiring.hpp"
#include "server/host/lobby/reply.hpp"

namespace tickflock::host {

/// Decides which room each connection enters, and when a room opens.
///
/// It has no socket, clock or thread, and one thread at a time uses it. What runs the rooms, the scheduler or the
/// fixture, does as it asks, and tells it when a room has opened or closed.
class Lobby {
 public:
  /// None of these may wait, or call the lobby.
  struct Host {
    /// Begins to open a room. opened() or closed() must follow.
    std::function<void(const std::string& name, const RoomPlan& plan)> open;
    /// Queues an arrival for a room, which may still be opening. False, leaving it as it is, if too many are queued.
    std::function<bool(const std::string& room, Arrival& arrival)> deliver;
    /// Whether a room that is not open has a save in which this session waits; and whether it has a save at all.
    std::function<bool(const JoinRequest&)> has_saved_session;
    std::function<bool(const std::string& room)> has_save;
    /// A reason of the host's own why no room can open now.
    std::function<std::optional<Refused>()> why_no_room;
    /// For codes.
    std::function<std::uint64_t()> random;
  };

  struct Limits {
    std::size_t max_rooms = 256;
    /// 0 is no limit.
    std::size_t max_rooms_per_address = 0;
  };

  enum class Phase : std::uint8_t { running, draining, closing };

  Lobby(const Schema& schema, const RoomSettings& settings, const Limits& limits, Host host, Counters& counters);

  void admit(Arrival arrival, Time now);
  /// For one that was delivered to a room, which did not take it.
  void admit_again(Arrival arrival, Time now);
  /// Also lets reservations expire.
  void hear(RoomNews news, Time now);
  /// Call it after each of these, and send them without any lock.
  [[nodiscard]] std::vector<Reply> take_replies() { return std::exchange(replies_, {}); }

  /// For `main`, and for a save that cannot wait for a player. No limit counts. The host is not asked to open it.
  RoomPlan add(const std::string& name);
  /// For the operator. Throws BadValue for the options.
  [[nodiscard]] std::optional<Refused> open(const std::string& name, const TextMap& options, Access access);
  void opened(const std::string& name, Time now);
  /// Those who were waiting for it to open are told this.
  void closed(const std::string& name, const Goodbye& goodbye);

  [[nodiscard]] const Directory& directory() const { return directory_; }

  /// While it is draining it takes only those who have a session, and then nobody.
  Phase phase = Phase::running;

 private:
  using Entry = Directory::Entry;
  using Outcome = std::optional<Refused>;

  /// What has become of a session's key lately. A client may ask again at any time, since any packet may be lost.
  struct Trail {
    /// Where matchmaking has put it.
    std::string room = {};
    std::shared_ptr<const JoinRequest> move = nullptr;
    std::optional<Goodbye> farewell = std::nullopt;
  };

  struct Party {
    std::string room;
    /// Tells that room from a later one of its name.
    std::shared_ptr<Door> door;
    /// 0 while its first member waits for that room to open.
    std::uint64_t number = 0;
    /// Those that no member has come for yet.
    std::vector<Seat> seats = {};
    /// Not while only spectators have come.
    bool has_reserved = false;
  };

  // In lobby.cpp. Each either takes the arrival's transport, or returns why not. `founded` is the room that has just
  // opened for this very arrival, if one has.
  Outcome route(Arrival& arrival, Entry* founded, Time now);
  Outcome route_new(Arrival& arrival, Entry* founded, Time now);
  Outcome resume(Arrival& arrival);
  Outcome join_by_name(Arrival& arrival);
  Outcome deliver(Entry& entry, Arrival& arrival) const;
  void answer(Arrival& arrival, Outcome outcome);
  [[nodiscard]] Outcome why_no_room_for(const JoinRequest& request);
  [[nodiscard]] Outcome why_no_more_rooms() const;
  Entry& begin_opening(const std::string& name, const RoomPlan& plan, const std::string* address);
  /// It is open, opening or saved.
  [[nodiscard]] bool exists(const std::string& room);
  /// While it is draining, that is only for a player whom another room sends on.
  [[nodiscard]] bool takes_newcomer(const JoinRequest& request) const;
  /// Its account has a session in that room, and may have only one.
  [[nodiscard]] static bool is_returning(const JoinRequest& request, const Entry* entry);

  // In matchmaking.cpp.
  Outcome match(Arrival& arrival, Entry* founded, Time now);
  Outcome match_named(Arrival& arrival, const Directory::Options& options, Time now);
  Outcome match_public(Arrival& arrival, const Directory::Options& options, Entry* founded, Time now);
  /// The room to which this member should follow its party. Null if the party is to be seated afresh.
  [[nodiscard]] Entry* room_of_party(const JoinRequest& request);
  Outcome follow_party(Arrival& arrival, Entry& entry, Time now);
  Outcome place_member(Arrival& arrival, Party& party, Entry& entry, Time now);
  /// Takes seats for the arrival and its party.
  Outcome seat(Arrival& arrival, Entry& entry, Time now);
  Outcome place(Arrival& arrival, Entry& entry, Time now);
  Outcome wait_for(Entry& entry, Arrival& arrival, std::size_t seats, Time now);
  Outcome found(Arrival& arrival, const std::string& name, const RoomPlan& plan, Time now);
  [[nodiscard]] std::string unused_name(const std::string& prefix);

  const Schema& schema_;
  RoomSettings settings_;
  Limits limits_;
  Host host_;
  Counters& counters_;
  AddressLimit rooms_by_address_;
  Directory directory_;
  Expiring<SessionKey, Trail> trails_;
  Expiring<std::string, Party> parties_;
  std::size_t waiting_ = 0;
  std::vector<Reply> replies_;
};

}  // namespace tickflock::host
