#include "server/host/storage/journal.hpp"

#include <algorithm>

#include "server/host/storage/changes_format.hpp"
#include "server/host/storage/checksum.hpp"

namespace tickflock::storage {
namespace {

using namespace std::chrono_literals;

/// For a step that no packet waits for. It is well within a lease.
constexpr auto max_time_to_share_a_write = 200ms;
/// After the world was too large for a frame, or for the memory. Each try copies all of it.
constexpr auto time_to_next_base = 10s;

}  // namespace

Journal::Journal(host::Room& room, std::shared_ptr<SaveFile> file, const SaveFile::Host& host, Options options)
    : room_(room),
      file_(std::move(file)),
      counters_(host.counters),
      options_(std::move(options)),
      embargo_(std::make_shared<host::Embargo>(options_.after_sending)),
      patience_(room.name(), host.confirm_after, *embargo_, host.counters),
      changes_(room.simulation()),
      sessions_(room),
      base_(capture_base()),
      was_closing_(room.is_closing()),
      leased_until_(room.shown_until()),
      covered_until_(leased_until_) {
  room.submit_to(embargo_);
}

std::optional<SaveFile::Frame> Journal::capture_base() const {
  host::RoomState state;
  room_.capture(state);
  try {
    return SaveFile::Frame{.bytes = write_base(state, room_.simulation().schema()),
                           .is_state = true,
                           .entities = room_.simulation().world().entity_count()};
  } catch (const std::length_error& error) {
    file_->give_up(error.what());
    return std::nullopt;
  }
}

void Journal::begin(Time now) {
  has_begun_ = true;
  if (!base_) return;
  const std::size_t bytes = base_->bytes.size();
  last_mark_ = file_->begin(*std::exchange(base_, std::nullopt), embargo_);
  patience_.expect(last_mark_, bytes);
  embargo_->require(last_mark_);
  next_state_ = now + options_.interval;
}

// The state goes nowhere, but the trackers start from here.
void Journal::begin_again(Time now) {
  next_base_ = next_base_.value_or(now + time_to_next_base);
  if (now < *next_base_) return;
  next_base_.reset();
  write({.is_state = true}, 0, now);
  base_ = capture_base();
  begin(now);
}

void Journal::stepping(const sim::Simulation& simulation) {
  const detail::InputQueue& inputs = simulation.stage().inputs;
  builder_.Clear();
  const auto sampled =
      std::ranges::count(inputs.entries(), detail::InputQueue::Kind::sampled, &detail::InputQueue::Entry::kind);
  under_way_ = {true, sampled != 0, write_inputs(builder_, inputs)};
}

// A job is in a state before it begins, so that it is not forgotten even if the ticks cannot be run again.
bool Journal::cannot_be_rerun() {
  const bool has_read_past = std::exchange(room_.simulation().stage().has_read_past, false);
  const bool begins_to_close = std::exchange(was_closing_, room_.is_closing()) != room_.is_closing();
  const bool wants_every_change = options_.interval == Duration::zero() && changes_.has_changes();
  return has_read_past || begins_to_close || wants_every_change || changes_.has_new_job();
}

void Journal::sending(const host::Room& /*room*/, Time now) {
  if (!has_begun_) begin(now);
  if (room_.connected() != 0 || room_.is_closing()) options_.awaits_players = false;
  const Tick tick = room_.current_tick();
  const SaveFile::Status status = file_->poll(now);
  patience_.review(status, now);
  if (status.safe >= last_mark_) covered_until_ = leased_until_;

  // A second's worth, renewed halfway. No tick can do without a step while players send inputs for each.
  const Tick lease =
      under_way_.has_run && !under_way_.has_sampled_inputs ? room_.simulation().stage().settings.tick_rate : 0;
  const bool needs_lease = tick + (lease / 2) > leased_until_;
  const bool needs_state = cannot_be_rerun();
  const bool has_news = needs_state || !under_way_.inputs.IsNull() || sessions_.has_news();
  const bool is_state_due = now >= next_state_ && !status.is_crowded;
  const bool has_changes_due = is_state_due && changes_.has_changes();
  if (has_news || needs_lease || has_changes_due || status.wants_state) {
    const bool as_state =
        needs_state || is_state_due || status.wants_state || !under_way_.has_run || changes_.may_rerun_with_other_ids();
    write({.is_state = as_state, .has_news = has_news || has_changes_due}, lease, now);
  }
  under_way_ = {};
  if (status.wants_base) begin_again(now);

  const bool packets_must_wait = has_news || tick > covered_until_;
  if (packets_must_wait) {
    embargo_->require(last_mark_);
    covered_until_ = leased_until_;
  }
  if (unhurried_since_ && (packets_must_wait || now - *unhurried_since_ >= max_time_to_share_a_write)) hurry();
}

void Journal::hurry() {
  file_->hurry();
  patience_.expect(last_mark_, std::exchange(unhurried_bytes_, 0));
  unhurried_since_.reset();
}

void Journal::write(SaveFile::Frame frame, Tick lease, Time now) {
  leased_until_ = std::max(room_.current_tick() + lease, room_.shown_until());
  covered_until_ = std::min(covered_until_, leased_until_);
  if (frame.is_state) next_state_ = now + options_.interval;
  frame.bytes = build_frame(frame.is_state);
  frame.entities = room_.simulation().world().entity_count();
  unhurried_since_ = unhurried_since_.value_or(now);
  unhurried_bytes_ += frame.bytes.size();
  last_mark_ = file_->add(std::move(frame));
}

Buffer Journal::build_frame(bool as_state) {
  const Schema& schema = room_.simulation().schema();
  if (as_state) builder_.Clear();
  const auto inputs = as_state ? write_inputs(builder_, room_.simulation().stage().inputs) : under_way_.inputs;
  const SessionTracker::Written sessions = sessions_.write(builder_);
  const std::uint64_t sum = as_state ? 0 : checksum(changes_.take_recent(), schema, schema);
  flatbuffers::Offset<stored::Changes> changes;
  if (as_state) {
    const WorldChanges& all = changes_.take_all();
    try {
      changes = write_changes(builder_, all, room_.why_closing());
    } catch (const std::length_error& error) {
      file_->give_up(error.what());
    }
  }
  const Tick tick = room_.current_tick();
  builder_.Finish(stored::CreateStep(builder_, tick, lease_of(tick, leased_until_), room_.last_player(),
                                     room_.last_arrival(), sessions.sessions, sessions.progress, sessions.ended, inputs,
                                     sum, changes));
  return {builder_.GetBufferPointer(), builder_.GetBufferPointer() + builder_.GetSize()};
}

void Journal::closing(const host::Room& /*room*/, Reason reason) {
  // A room that opened for its jobs, or for someone who was then turned away, is no reason to give its world up.
  const bool deletes = reason == Reason::no_room && !options_.awaits_players;
  if (reason == Reason::room_failed) {
    // Rooms that keep failing while the disk hangs must not pile up in memory.
    if (counters_.disk_stall_seconds > 0) file_->give_up("it failed while the disk hangs");
  } else if (!deletes && (has_begun_ || room_.name() == host::main_room)) {
    if (!has_begun_) begin({});
    write({.is_state = true}, 0, {});
    if (std::optional<SaveFile::Frame> base = capture_base()) file_->finish(std::move(*base));
  }
  options_.on_closing(reason, deletes, has_begun_);
  file_->close(deletes);
}

}  // namespace tickflock::storage
