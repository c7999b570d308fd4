#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tickflock/detail/send_schedule.hpp>
#include <vector>

#include "server/host/room/checksum_scanner.hpp"
#include "server/host/room/embargo.hpp"
#include "server/host/room/input_reader.hpp"
#include "server/host/room/job_desk.hpp"
#include "server/host/room/profiler.hpp"
#include "server/host/room/script.hpp"
#include "server/host/room/state.hpp"
#include "server/host/room/switchboard.hpp"
#include "server/sim/edit.hpp"

namespace tickflock::host {

/// One world and its players. It touches no socket or thread, and no clock but its Profiler's: it is handed connections
/// and the time.
class Room {
 public:
  struct Start {
    std::string name;
    /// Differs each time a room starts, so that clients know to drop their replicas.
    std::uint64_t epoch = 1;
    /// Where ticks, packets and versions begin to count, for tests of wrapping.
    std::uint64_t first_count = 0;
    /// To carry on from. Its sessions wait to be resumed.
    const RoomState* saved = nullptr;
    RoomPlan plan = {};
    /// With none, every job fails.
    JobRunner* jobs = nullptr;
    /// With none, it does all on the thread that ticks it.
    Crew* crew = nullptr;
    /// With one, there is no save and no job.
    std::shared_ptr<Script> script = nullptr;
  };

  /// Follows a room on the thread that ticks it, to save or record it.
  class Observer {
   public:
    virtual ~Observer() = default;

    /// The simulation is about to run on the inputs that it holds.
    virtual void stepping(const sim::Simulation& /*simulation*/) {}
    /// In every tick, also while paused, before anything is sent of it.
    virtual void sending(const Room& /*room*/, Time /*now*/) {}
    /// At the end of every tick, also while paused.
    virtual void ticked(const Room& room, Time now) = 0;
    /// The sessions are still there. After Reason::room_failed the world may be halfway through a tick.
    virtual void closing(const Room& room, Reason reason) = 0;
  };

  Room(const detail::GameDefinition& game, const RoomSettings& settings, const Start& start, Counters& counters);
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;

  /// Begins or resumes a session, or returns false. A client that is refused is told why. Passes on an exception from
  /// the game's check.
  bool admit(const JoinRequest& request, std::unique_ptr<Transport> transport, Time now);

  /// Receives, simulates and sends. While paused it only keeps the connections going. Passes on a system's exception.
  void tick(Time now, bool paused = false);

  /// Ends every connection. Unless the goodbye is resumable, the sessions end too.
  void close(const Goodbye& goodbye);

  /// For a room with a script, which takes the place of another. That one's clients resume their sessions here.
  void take_over_from(Room& other);

  // For the operator.
  bool kick(PlayerId player, std::string_view reason) { return doorman_.kick(player, reason); }
  std::size_t announce(std::string_view text) { return notifier_.announce(text); }
  void begin_closing(std::string_view reason);
  /// For the next tick that runs. False if too many wait for that.
  [[nodiscard]] bool edit(sim::Edit edit);
  [[nodiscard]] const std::vector<sim::Edit>& waiting_edits() const { return edits_; }

  /// Starts one, unless it has one.
  Profiler& profile();
  void stop_profiling() { profiler_.reset(); }
  /// Null unless it is profiled.
  [[nodiscard]] Profiler* profiler() const { return profiler_.get(); }
  void lap(Profiler::Phase phase) {
    if (profiler_) profiler_->lap(phase);
  }

  /// Whether the lobby should be given take_news(), as it should for as long as seats are reserved.
  [[nodiscard]] bool needs_lobby() const { return !doorman_.news.empty() || has_reservations_; }
  [[nodiscard]] RoomNews take_news() { return std::exchange(doorman_.news, {}); }
  /// As of its last tick, nothing keeps it open: no session, reservation or job, and no wish of the operator's.
  [[nodiscard]] bool is_finished() const { return is_finished_; }
  [[nodiscard]] bool is_closing() const { return doorman_.closing().has_value(); }
  /// Counts the matches that have begun. It is 0 while none is running.
  [[nodiscard]] std::uint64_t running_match() const {
    const detail::MatchState& match = simulation_.stage().match;
    return match.running ? match.matches_begun + 1 : 0;
  }

  void observe(std::unique_ptr<Observer> observer) { observers_.push_back(std::move(observer)); }
  /// Before its first join. Its packets and its jobs then wait for the mark that the embargo requires.
  void submit_to(std::shared_ptr<Embargo> embargo) { embargo_ = std::move(embargo); }
  /// Reuses the state's memory.
  void capture(RoomState& state) const;
  [[nodiscard]] SessionState capture(const Session& session) const;
  /// The last tick that clients may have been sent, also by the room that it was restored from.
  [[nodiscard]] Tick shown_until() const { return std::max(current_tick(), catch_up_until_); }
  [[nodiscard]] PlayerId last_player() const { return roster_.last_player; }
  [[nodiscard]] std::uint64_t last_arrival() const { return reader_.last_arrival; }
  [[nodiscard]] const std::optional<std::string>& why_closing() const { return doorman_.closing(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Tick current_tick() const { return simulation_.stage().tick; }
  [[nodiscard]] sim::Simulation& simulation() { return simulation_; }
  [[nodiscard]] const sim::Simulation& simulation() const { return simulation_; }
  [[nodiscard]] replication::Replicator& replicator() { return replicators_.main(); }
  [[nodiscard]] const replication::Replicators& replicators() const { return replicators_; }
  [[nodiscard]] const std::map<PlayerId, Session>& sessions() const { return roster_.sessions(); }
  /// The same, in the order of their players.
  [[nodiscard]] std::span<Session* const> listed_sessions() const { return roster_.listed(); }
  [[nodiscard]] std::uint64_t sessions_revision() const { return roster_.revision; }
  [[nodiscard]] std::size_t connected() const { return roster_.connected(); }
  /// Closed connections that are not freed yet.
  [[nodiscard]] std::size_t departed() const { return roster_.departed(); }
  [[nodiscard]] Traffic traffic() const { return switchboard_.traffic(); }
  [[nodiscard]] std::uint64_t commands() const { return reader_.commands(); }
  [[nodiscard]] const InputCounts& input_counts() const { return reader_.input_counts(); }

 private:
  void restore(const RoomState& state);
  void restore(const SessionState& saved);
  /// For a join whose key the room does not know. Null if it is turned away.
  Session* begin_session(const JoinRequest& request, Transport& transport, Time now);
  void connect(Session& session, const JoinRequest& request, std::unique_ptr<Transport> transport, Time now);
  void send_welcome(Session& session);
  void attend(Session& session, Time now);
  void catch_up(Time now);
  void gather_inputs(Time now);
  void simulate(Time now);
  void send(Time now);
  void take_stock(Time now);
  void warn_of_limits();

  std::string name_;
  RoomSettings settings_;
  Counters& counters_;
  std::uint64_t epoch_;
  detail::SendSchedule sends_;
  /// Null unless the room is saved.
  std::shared_ptr<Embargo> embargo_;
  // Each of these uses those above it.
  replication::Replicators replicators_;
  Peer::Shared shared_;
  Roster roster_;
  Switchboard switchboard_;
  Doorman doorman_;
  Notifier notifier_;
  /// One of these two has the simulation.
  std::shared_ptr<Script> script_;
  std::unique_ptr<sim::Simulation> own_simulation_;
  sim::Simulation& simulation_;
  /// Takes what onlookers would have told the game.
  detail::InputQueue unheard_;
  InputReader reader_;
  JobDesk jobs_;
  ChecksumScanner checksums_;

  std::vector<std::unique_ptr<Observer>> observers_;
  std::unique_ptr<Profiler> profiler_;
  std::uint64_t profilers_made_ = 0;
  /// They join the inputs only as their tick begins. In a save, one that makes the game throw would do so for ever.
  std::vector<sim::Edit> edits_;
  std::size_t cuts_warned_of_ = 0, drops_warned_of_ = 0;
  bool warned_of_overflow_ = false;
  Tick catch_up_until_ = 0;
  std::optional<Time> last_send_;
  /// Since when only its jobs have kept it open.
  std::optional<Time> unused_since_;
  bool has_reservations_ = false, is_finished_ = false;
};

}  // namespace tickflock::host
