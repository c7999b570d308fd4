#pragma once

#include <cstdint>
#include <string>
#include <tickflock/jobs.hpp>

#include "server/host/room/notifier.hpp"

namespace tickflock::host {

/// Reads what clients send on their streams. It checks each command, and queues commands, joins and leaves for the game
/// in their order of arrival. After those it queues each player's input, if the game has any.
class InputReader {
 public:
  InputReader(const Schema& schema, const RoomSettings& settings, Counters& counters, Roster& roster,
              Notifier& notifier, detail::InputQueue& inputs)
      : schema_(schema),
        settings_(settings),
        counters_(counters),
        roster_(roster),
        notifier_(notifier),
        inputs_(inputs) {}

  void add_joined(const Session& session, std::uint64_t party, const SessionPolicy& policy);
  void add_left(PlayerId player);
  /// Says so if the session has lost its connection, or got another, since the game was last told.
  void add_link_changes(Session& session);
  /// Each session's comes once a second, in a tick of its own.
  void add_round_trips(Tick tick);
  /// `result` may be null.
  void add_job_ended(const detail::PendingJob& job, const JobEnded& end, const detail::JobResult* result);
  /// As many as the session's rate allows in this tick. It must have a connection.
  void read_messages(Session& session);
  /// Queues one input for every player, also for those that have sent none. Spectators have none.
  void add_sampled(Tick tick, Time now);

  /// Refused ones too.
  [[nodiscard]] std::uint64_t commands() const { return commands_; }

  [[nodiscard]] const InputCounts& input_counts() const { return input_counts_; }

  /// The number of the newest Input entity.
  std::uint64_t last_arrival = 0;
  /// Unless it is empty, every command is refused with this.
  std::string why_no_commands;

 private:
  [[nodiscard]] bool may_read(const Session& session) const;
  void read_message(Session& session, Bytes bytes);
  void read_command(Session& session, const wire::Command& command);
  /// Why the game must not be given it; empty if it may be.
  [[nodiscard]] std::string problem_with(const wire::Command& command, std::uint16_t version) const;

  const Schema& schema_;
  const RoomSettings& settings_;
  Counters& counters_;
  Roster& roster_;
  Notifier& notifier_;
  detail::InputQueue& inputs_;
  std::uint64_t commands_ = 0;
  InputCounts input_counts_;
};

}  // namespace tickflock::host
