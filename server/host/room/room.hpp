#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server/host/room/session.hpp"
#include "server/host/room/state.hpp"

namespace tickflock::host {

/// One world and its players. It touches no socket, clock or thread: it is handed connections and the time.
class Room final : private detail::Outbox {
 public:
  struct Start {
    std::string name;
    /// Differs each time a room starts, so that clients know to drop their replicas.
    std::uint64_t epoch = 1;
    /// Where ticks, packets and versions begin to count, for tests of wrapping.
    std::uint64_t first_count = 0;
    /// To carry on from. Its sessions wait to be resumed.
    const RoomState* saved = nullptr;
  };

  /// Follows a room on the thread that ticks it, to save or record it.
  class Observer {
   public:
    virtual ~Observer() = default;

    /// The simulation is about to run on the inputs that it holds.
    virtual void stepping(const sim::Simulation& /*simulation*/) {}
    /// At the end of every tick, also while paused.
    virtual void ticked(const Room& room, Time now) = 0;
    /// The sessions are still there. After Reason::room_failed the world may be halfway through a tick.
    virtual void closing(const Room& room, Reason reason) = 0;
  };

  Room(const detail::GameDefinition& game, const RoomSettings& settings, const Start& start, Counters& counters);
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() override;

  /// Begins or resumes a session, or tells the client why not and returns false.
  bool admit(const JoinRequest& request, std::unique_ptr<Transport> transport, Time now);

  /// Receives, simulates and sends. While paused it only keeps the connections going. Passes on a system's exception.
  void tick(Time now, bool paused = false);

  /// Ends every connection. Unless the goodbye is resumable, the sessions end too.
  void close(const Goodbye& goodbye);

  void observe(std::unique_ptr<Observer> observer) { observers_.push_back(std::move(observer)); }
  /// Reuses the state's memory.
  void capture(RoomState& state) const;

  [[nodiscard]] const std::string& name() const { return simulation_.stage().room; }
  [[nodiscard]] Tick current_tick() const { return simulation_.stage().tick; }
  [[nodiscard]] sim::Simulation& simulation() { return simulation_; }
  [[nodiscard]] const sim::Simulation& simulation() const { return simulation_; }
  [[nodiscard]] replication::Replicator& replicator() { return replicator_; }
  [[nodiscard]] const std::map<PlayerId, Session>& sessions() const { return sessions_; }
  [[nodiscard]] std::size_t connected() const { return connected_; }
  /// Closed connections that are not freed yet.
  [[nodiscard]] std::size_t departed() const { return departed_.size(); }
  [[nodiscard]] const Traffic& traffic() const { return shared_.traffic; }
  [[nodiscard]] std::uint64_t commands() const { return commands_; }

 private:
  // room.cpp: sessions and the tick
  Session* begin_session(const JoinRequest& request, Transport& transport);
  Session& add_session(PlayerId player, const SessionKey& key, const std::string& account);
  void connect(Session& session, const JoinRequest& request, std::unique_ptr<Transport> transport, Time now);
  void disconnect(Session& session, Time now);
  void free_departed();
  void receive(Session& session, Time now, bool paused);
  template <class Visit>
  void for_each_session(Visit visit);
  void end_sessions(Time now);
  void see_off(Session& session, Time now);
  void answer_checksums(Time now);
  void end(Session& session, Refusal refusal, Reason reason, std::string text);

  // state.cpp: saving
  void restore(const RoomState& state);

  // messages.cpp: the reliable streams
  void read_messages(Session& session);
  void read_command(Session& session, const wire::Command& command);
  void send_welcome(Session& session);
  void notify(Session& session, Bytes message);
  void send_refusal(const Sender& sender, Refusal refusal, std::string_view reason);
  void send_event(std::optional<PlayerId> player, std::size_t type, Bytes table) override;
  void refuse(const Sender& sender, std::string_view reason) override;
  void refuse_for_entity_limit(const Sender& sender) override;

  RoomSettings settings_;
  Counters& counters_;
  std::uint64_t epoch_;
  flatbuffers::FlatBufferBuilder builder_;
  std::map<PlayerId, Session> sessions_;
  replication::Replicator replicator_;
  sim::Simulation simulation_;
  Peer::Shared shared_;

  std::map<SessionKey, PlayerId> players_;
  /// The same sessions, without the map's pointers to chase in every tick.
  std::vector<Session*> roster_;
  std::size_t connected_ = 0;
  /// Closed connections, which are freed a few in each tick so that a crowd that drops at once makes no tick late.
  std::deque<std::unique_ptr<Peer>> departed_;
  PlayerId last_player_ = 0;
  std::uint64_t last_arrival_ = 0, commands_ = 0;
  bool some_ending_ = false, some_want_checksums_ = false, warned_of_clipping_ = false;

  Time next_checksums_;
  PlayerId last_checksummed_ = 0;
  std::vector<detail::ChecksumRequest> checksum_requests_;
  std::vector<std::unique_ptr<Observer>> observers_;
};

}  // namespace tickflock::host
