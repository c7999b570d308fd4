#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "server/host/room/session.hpp"

namespace tickflock::host {

/// For the connection of a session that another login of its account has taken over.
Goodbye taken_over();

/// A room's sessions: who may begin one, which have a connection, and when they end.
class Roster {
 public:
  Roster(std::string room, const RoomSettings& settings, Counters& counters)
      : room_(std::move(room)), settings_(settings), counters_(counters) {}
  Roster(const Roster&) = delete;
  Roster& operator=(const Roster&) = delete;
  ~Roster() { counters_.sessions -= sessions_.size(); }

  /// Null if there is none.
  [[nodiscard]] Session* find(const SessionKey& key);
  [[nodiscard]] Session* find(PlayerId player);

  /// The oldest that is not on its way out. Null if there is none, or the account is empty.
  [[nodiscard]] Session* find_account(const std::string& account, bool spectator);

  /// A session for a new player, unless a limit of the server forbids it.
  std::variant<Session*, Refused> begin(const JoinRequest& request, Seat seat);
  /// A session from a save, which no limit keeps out.
  Session& restore(PlayerId player, const SessionKey& key, const std::string& account, Seat seat);
  /// Gives the session to the client that has this key. The earlier key is good for nothing afterwards.
  void hand_over(Session& session, const SessionKey& key, Time now);

  /// Ends the connection that the session had, if any, and gives it the one that `make_peer` makes.
  void connect(Session& session, const std::function<std::unique_ptr<Peer>()>& make_peer, Time now);
  /// Lets go of a connection that is lost. Ends a session that has had none for too long, or is done leaving.
  void check_connection(Session& session, Time now);

  /// The session begins to leave, and will end with this goodbye. False if it is being ended or sent away already.
  bool dismiss(Session& session, Goodbye goodbye);
  /// Marks the session, unless it is marked already. It lasts until remove_ended(), so this is safe in mid-tick.
  void end(Session& session, Goodbye goodbye);
  /// The same, counted as a refusal.
  void end(Session& session, Refusal refusal, Goodbye goodbye);
  /// Forgets the marked sessions, calling `on_left` with each one's player.
  void remove_ended(Time now, const std::function<void(PlayerId)>& on_left);
  /// To those sessions, later in the tick, when a save can have their ends.
  void say_goodbyes();
  /// Frees a little of what closed connections held. Call it in every tick.
  void free_departed();
  /// Ends every connection. Unless the goodbye is resumable, the sessions end too.
  void close(const Goodbye& goodbye);

  /// In the order that they began.
  [[nodiscard]] std::span<Session* const> listed() const { return listed_; }
  [[nodiscard]] std::map<PlayerId, Session>& sessions() { return sessions_; }
  [[nodiscard]] const std::map<PlayerId, Session>& sessions() const { return sessions_; }
  [[nodiscard]] std::size_t connected() const { return connected_; }
  [[nodiscard]] std::size_t spectators() const { return spectators_; }
  [[nodiscard]] std::size_t seated() const { return sessions_.size() - spectators_; }
  /// Closed connections that are not freed yet.
  [[nodiscard]] std::size_t departed() const { return departed_.size(); }

  /// The highest number that a player has had. None is given twice.
  PlayerId last_player = 0;
  /// Goes up with whatever changes a session in a way that a save holds, unless the game gets an input for that.
  std::uint64_t revision = 0;

 private:
  Session& add(PlayerId player, const SessionKey& key, const std::string& account, Seat seat);
  void check_leaving(Session& session, Time now);
  /// The connection closes unless the caller keeps it.
  std::unique_ptr<Transport> disconnect(Session& session, Time now);
  void see_off(Session& session, Time now);

  std::string room_;
  const RoomSettings& settings_;
  Counters& counters_;
  std::map<PlayerId, Session> sessions_;
  std::map<SessionKey, PlayerId> players_;
  std::set<std::pair<std::string, PlayerId>> accounts_;
  /// The same sessions, without the map's pointers to chase in every tick.
  std::vector<Session*> listed_;
  /// Closed connections, which are freed a few in each tick so that a crowd that drops at once makes no tick late.
  std::deque<std::unique_ptr<Peer>> departed_;
  std::vector<std::pair<std::unique_ptr<Transport>, Goodbye>> goodbyes_;
  std::size_t connected_ = 0, spectators_ = 0;
  bool some_ending_ = false;
};

}  // namespace tickflock::host
