#pragma once

#include "server/host/room/room.hpp"
#include "server/host/storage/change_tracker.hpp"
#include "server/host/storage/patience.hpp"
#include "server/host/storage/session_tracker.hpp"

namespace tickflock::storage {

/// Decides after each tick what a room's save needs, and makes the room's packets wait for it.
///
/// A tick has *news* if anything came from outside, or a session has changed. It is written before it is sent: as its
/// inputs, or as a *state*, which is all that has changed since the last one. Any other tick follows from those before
/// it, so it needs no step of its own. Each step only gives the room a *lease* of ticks that it may send without
/// another, and a restored room runs on to the end of that.
class Journal final : public host::Room::Observer {
 public:
  struct Options {
    /// Between two states. With 0, each tick that changes anything is written as one.
    Duration interval = std::chrono::milliseconds(500);
    /// It was opened from a save that has a player to wait for, so it keeps that save unless one has come.
    bool awaits_players = false;
    /// As for an Embargo.
    std::function<void()> after_sending = [] {};
    /// Is told whether the save is deleted.
    std::function<void(Reason, bool deletes, bool has_begun)> on_closing = [](Reason, bool, bool) {};
  };

  /// For a room that has not ticked yet. It copies the whole world, and as a rule not again until the room closes.
  Journal(host::Room& room, std::shared_ptr<SaveFile> file, const SaveFile::Host& host, Options options);

  void stepping(const sim::Simulation& simulation) override;
  void sending(const host::Room& room, Time now) override;
  void ticked(const host::Room& /*room*/, Time /*now*/) override {}
  void closing(const host::Room& room, Reason reason) override;

 private:
  struct TickUnderWay {
    bool has_run = false, has_sampled_inputs = false;
    flatbuffers::Offset<StoredInputs> inputs;
  };

  /// Nothing if the room is too large to be saved.
  [[nodiscard]] std::optional<SaveFile::Frame> capture_base() const;
  void begin(Time now);
  void begin_again(Time now);
  void hurry();
  [[nodiscard]] bool cannot_be_rerun();
  /// Fills in the rest of the step.
  void write(SaveFile::Frame frame, Tick lease, Time now);
  [[nodiscard]] Buffer build_frame(bool as_state);

  host::Room& room_;
  std::shared_ptr<SaveFile> file_;
  host::Counters& counters_;
  Options options_;
  std::shared_ptr<host::Embargo> embargo_;
  Patience patience_;
  ChangeTracker changes_;
  SessionTracker sessions_;
  /// Until the room first ticks, since one that nobody has entered leaves the disk alone.
  std::optional<SaveFile::Frame> base_;
  bool has_begun_ = false, was_closing_;

  Builder builder_;
  TickUnderWay under_way_;
  Time next_state_;
  std::optional<Time> next_base_;
  /// Of the steps that the disk has not been asked for yet: when the first was made, and their size.
  std::optional<Time> unhurried_since_;
  std::size_t unhurried_bytes_ = 0;
  Mark last_mark_ = 0;
  /// The end of the newest step's lease; and of the lease that packets rely on, which may be an older step's.
  Tick leased_until_, covered_until_;
};

}  // namespace tickflock::storage
