#include "server/host/room/room.hpp"

#include <spdlog/spdlog.h>

#include "protocol/base/text.hpp"
#include "server/host/room/projection.hpp"

namespace tickflock::host {
namespace {

using Phase = Profiler::Phase;

/// How long an empty room stays open for its jobs, in case their ends keep starting others.
constexpr auto max_time_for_jobs = std::chrono::seconds(60);
constexpr std::size_t max_waiting_edits = 256;

RoomPlan plan_of(const Room::Start& start) {
  if (start.saved == nullptr) return start.plan;
  return {{}, start.saved->access, start.saved->kept, start.plan.door};
}

detail::ShareOut share_among(Crew& crew) {
  return [&crew](std::size_t count, const auto& work) {
    constexpr std::size_t shortest_range = 8;
    crew.share_out(count, shortest_range,
                   [&work](unsigned /*member*/, std::size_t first, std::size_t last) { work(first, last); });
  };
}

}  // namespace

Room::Room(const detail::GameDefinition& game, const RoomSettings& settings, const Start& start, Counters& counters)
    : name_(start.name),
      settings_(settings),
      counters_(counters),
      epoch_(start.epoch),
      sends_(settings.tick_rate, settings.send_rate),
      replicators_(*game.schema,
                   {settings.world_size, settings.cell_size, settings.tick_rate,
                    static_cast<std::uint32_t>(start.first_count), start.crew != nullptr ? start.crew->size() : 0}),
      shared_{*game.schema, settings_, replicators_, start.first_count + 1},
      roster_(start.name, settings_, counters),
      switchboard_(roster_, start.crew),
      doorman_(start.name, start.epoch, settings_, roster_, plan_of(start)),
      notifier_(*game.schema, roster_, doorman_, settings_, counters),
      script_(start.script),
      own_simulation_(script_ ? nullptr
                              : std::make_unique<sim::Simulation>(
                                    game, start.name, settings, replicators_.sink(), notifier_, start.first_count,
                                    start.saved != nullptr ? &start.saved->simulation : nullptr, start.plan.options)),
      simulation_(script_ ? script_->set_up(replicators_.sink(), notifier_) : *own_simulation_),
      reader_(*game.schema, settings_, counters, roster_, notifier_, script_ ? unheard_ : simulation_.stage().inputs),
      jobs_(*game.schema, start.epoch, start.jobs, counters) {
  notifier_.set_tick(current_tick() + 1);
  if (start.crew != nullptr) simulation_.stage().share_out = share_among(*start.crew);
  if (start.saved != nullptr) restore(*start.saved);
  if (script_) {
    roster_.last_player = script_->first_onlooker() - 1;
    simulation_.stage().sight.admit_onlookers(script_->first_onlooker());
    reader_.why_no_commands = "this is a recording, so you can only watch";
  }
  doorman_.post_sign(simulation_.stage());
}

bool Room::admit(const JoinRequest& request, std::unique_ptr<Transport> transport, Time now) {
  catch_up(now);
  if (const std::optional<Goodbye> too_old = why_too_old(simulation_.schema(), request.version)) {
    counters_.count(Refusal::version);
    say_goodbye(*transport, *too_old);
    return false;
  }
  // A known secret is a resume, or else the same join again, whose welcome was lost.
  Session* session = roster_.find(request.key);
  const bool is_late = session != nullptr && request.holder == session->holder && request.attempt < session->attempt;
  if (is_late) return false;
  if (session == nullptr && request.resume) {
    counters_.count(Refusal::session_gone);
    say_goodbye(*transport, session_gone());
    return false;
  }
  doorman_.post_sign(simulation_.stage());
  if (session != nullptr) {
    session->reconnected = true;
  } else if (doorman_.must_choose_again(request)) {
    doorman_.news.sent_back.push_back({request, std::move(transport)});
    return false;
  } else {
    session = begin_session(request, *transport, now);
  }
  if (session == nullptr) return false;
  connect(*session, request, std::move(transport), now);
  if (script_ && !request.resume) notifier_.announce_to(*session, "you are watching a recording");
  return true;
}

Session* Room::begin_session(const JoinRequest& request, Transport& transport, Time now) {
  Introduction introduction = request.introduction;
  if (introduction.options.empty())
    introduction.options = sim::default_options(simulation_.schema(), Role::join_options);
  const auto verdict =
      script_ ? doorman_.admit_onlooker(request) : doorman_.admit(request, introduction, simulation_.stage(), now);
  if (const Refused* refused = std::get_if<Refused>(&verdict)) {
    counters_.count(refused->why);
    say_goodbye(transport, refused->goodbye);
    return nullptr;
  }
  const auto [session, is_new] = std::get<Doorman::Admitted>(verdict);
  if (is_new) {
    reader_.add_joined(*session, request.party, simulation_.stage().policy);
    session->first_tick = current_tick() + 1;
  }
  session->reconnected = !is_new;
  return session;
}

void Room::connect(Session& session, const JoinRequest& request, std::unique_ptr<Transport> transport, Time now) {
  spdlog::info("room {}: player {}{} {} from {}", name(), session.player,
               session.account.empty() ? "" : " (" + protocol::printable(session.account) + ")",
               request.resume ? "resumed" : "joined", transport->describe());
  if (embargo_) transport = embargo_->cover(std::move(transport));
  const Rect view = session.view = request.view.value_or(Rect::everything()).capped(settings_.max_view);
  roster_.connect(
      session,
      [&] { return std::make_unique<Peer>(shared_, std::move(transport), session.player, request.version, view, now); },
      now);
  session.holder = request.holder;
  session.attempt = request.attempt;
  std::uint64_t received = request.last_notice;
  if (auto& restored = session.restored; restored && request.epoch != epoch_) {
    received = std::min(received, request.epoch == restored->epoch ? restored->last_notice : restored->common_notice);
    restored->resumed = true;
  }
  session.notices.restart(received);
  if (request.version < std::exchange(session.version, request.version))
    session.notices.rewrite(
        [&](Notices::Message& notice) { project_notice(simulation_.schema(), session.version, notice); });
  send_welcome(session);
}

void Room::send_welcome(Session& session) {
  flatbuffers::FlatBufferBuilder& builder = switchboard_.builder();
  builder.Clear();
  const auto schema = protocol::put(builder, project(simulation_.schema(), session.version));
  const auto welcome = wire::CreateWelcome(
      builder, session.version, epoch_, session.player, builder.CreateString(name()), current_tick(),
      static_cast<std::uint16_t>(settings_.tick_rate), settings_.world_size, settings_.max_view, session.last_command,
      session.notices.delivered(), schema, static_cast<std::uint32_t>(settings_.max_message_bytes),
      static_cast<std::uint16_t>(sends_.skips_ticks() && session.version >= 2 ? settings_.send_rate : 0));
  session.peer->push_prerequisite(protocol::finish(builder, wire::CreateServerMessage(builder, 0, 0, 0, welcome)));
}

// Ticks in which nothing came from outside are not saved one by one. The save only says how far they may have gone, so
// a restored room first runs on that far. No client then sees it go back.
void Room::catch_up(Time now) {
  while (current_tick() < catch_up_until_) {
    simulate(now);
    for (const auto& observer : observers_) observer->sending(*this, now);
    for (const auto& observer : observers_) observer->ticked(*this, now);
  }
}

void Room::tick(Time now, bool paused) {
  catch_up(now);
  shared_.paused = paused;
  switchboard_.receive(current_tick() + 1, now, [this, now](Session& session) { attend(session, now); });
  roster_.remove_ended(now, [this](PlayerId player) { reader_.add_left(player); });
  roster_.free_departed();
  if (!paused) gather_inputs(now);
  unheard_.clear();
  lap(Phase::receiving);
  if (profiler_) profiler_->follow_sessions();
  lap(Phase::inspecting);
  if (!paused) simulate(now);
  for (const auto& observer : observers_) observer->sending(*this, now);
  lap(Phase::saving);
  roster_.say_goodbyes();
  take_stock(now);
  lap(Phase::other);
  send(now);
  jobs_.hand_over(embargo_.get());
  lap(Phase::other);
  for (const auto& observer : observers_) observer->ticked(*this, now);
  lap(Phase::saving);
}

void Room::send(Time now) {
  const bool is_sent = shared_.paused || sends_.sends(current_tick());
  if (is_sent) {
    shared_.send_interval = now - std::exchange(last_send_, now).value_or(now);
    checksums_.scan(roster_, simulation_, now);
    lap(Phase::checksums);
  }
  // A client of version 1 would take a tick that it is not sent for one in which nothing moved.
  switchboard_.send(current_tick(), is_sent ? protocol::version : 1, now);
  if (profiler_) profiler_->lap_for_connections();
  if (embargo_) embargo_->send_what_is_due();
  lap(Phase::sending);
}

void Room::attend(Session& session, Time now) {
  const bool paused = shared_.paused;
  const bool reports_link = !paused && simulation_.stage().policy.drops;
  if (Peer* peer = session.peer.get()) {
    if (!peer->problem().empty()) roster_.end(session, Refusal::bad_message, {Reason::bad_message, peer->problem()});
    if (peer->interest().exhausted())
      roster_.end(session, Refusal::queued_bytes, {Reason::too_slow, "the client left too many chunks unacknowledged"});
    if (peer->path().blocked()) {
      roster_.end(session, {Reason::too_slow,
                            fmt::format("the path to the client loses every packet of {} bytes; connect over WebSocket",
                                        peer->path().lost_bytes())});
    }
    if (peer->wants_checksum()) checksums_.note_request();
    if (reports_link) reader_.add_link_changes(session);
    // An onlooker's messages change nothing in the world, so they need not wait for a tick.
    if (!paused || script_) reader_.read_messages(session);
  }
  roster_.check_connection(session, now);
  if (reports_link) reader_.add_link_changes(session);
}

void Room::gather_inputs(Time now) {
  const detail::Stage& stage = simulation_.stage();
  if (stage.policy.round_trips) reader_.add_round_trips(current_tick() + 1);
  jobs_.collect(stage, reader_, now);
  reader_.add_sampled(current_tick() + 1, now);
  for (const sim::Edit& edit : edits_) sim::queue_edit(edit, simulation_.stage().inputs);
  edits_.clear();
}

void Room::simulate(Time now) {
  for (const auto& observer : observers_) observer->stepping(simulation_);
  lap(Phase::saving);
  script_ ? script_->step() : simulation_.step();
  lap(Phase::game);
  notifier_.set_tick(current_tick() + 1);
  if (!script_) jobs_.take_new(simulation_.stage(), now);
  warn_of_limits();
  lap(Phase::other);
}

void Room::take_stock(Time now) {
  const detail::MatchState& match = simulation_.stage().match;
  doorman_.post_sign(simulation_.stage());
  has_reservations_ = doorman_.has_reservations();
  const bool is_awaited = !is_closing() && (has_reservations_ || doorman_.plan().kept || name() == main_room);
  const bool is_unused = sessions().empty() && !is_awaited;
  unused_since_ = is_unused ? std::optional(unused_since_.value_or(now)) : std::nullopt;
  is_finished_ = is_unused && (match.jobs.empty() || now - *unused_since_ >= max_time_for_jobs);
}

void Room::begin_closing(std::string_view reason) {
  doorman_.close(reason);
  doorman_.post_sign(simulation_.stage());
}

bool Room::edit(sim::Edit edit) {
  if (edits_.size() == max_waiting_edits) return false;
  edits_.push_back(std::move(edit));
  return true;
}

Profiler& Room::profile() {
  if (!profiler_) profiler_ = std::make_unique<Profiler>(roster_, epoch_ + ++profilers_made_);
  return *profiler_;
}

void Room::warn_of_limits() {
  for (const auto& cut = simulation_.stage().cut_fields; cuts_warned_of_ < cut.size(); ++cuts_warned_of_) {
    const auto [type, field] = cut[cuts_warned_of_];
    if (field->compound()) {
      spdlog::warn(
          "room {}: {}.{} was cut for clients, since it passed a max_items or a max_bytes, {} levels or {} bytes",
          name(), type->name, field->name, detail::max_depth, detail::max_compound_bytes);
    } else {
      spdlog::warn("room {}: {}.{} was cut to {} bytes for clients; raise its max_bytes", name(), type->name,
                   field->name, field->max_bytes);
    }
  }
  for (const auto& dropped = notifier_.dropped_types(); drops_warned_of_ < dropped.size(); ++drops_warned_of_) {
    spdlog::warn("room {}: a {} was not sent, since an event has at most {} bytes; send it in parts", name(),
                 dropped[drops_warned_of_]->name, notifier_.max_event_bytes());
  }
  const replication::PredictedIndex* predicted = replicator().predicted();
  if (predicted != nullptr && predicted->overflowed() != 0 && !std::exchange(warned_of_overflow_, true)) {
    spdlog::warn("room {}: player {} owns more than {} bytes of predicted components, so their client does not predict",
                 name(), predicted->overflowed(), protocol::max_predicted_bytes);
  }
}

void Room::close(const Goodbye& goodbye) {
  if (const auto& jobs = simulation_.stage().match.jobs; !jobs.empty() && !script_) {
    spdlog::warn("room {}: it closes with {} jobs that have not ended, of which the oldest is a {}", name(),
                 jobs.size(), simulation_.schema().types()[jobs.begin()->second.type].name);
  }
  for (const auto& observer : std::exchange(observers_, {})) observer->closing(*this, goodbye.reason);
  roster_.close(goodbye);
  if (embargo_) embargo_->send_what_is_due();
}

void Room::capture(RoomState& state) const {
  simulation_.capture(state.simulation);
  state.last_player = roster_.last_player;
  state.last_arrival = reader_.last_arrival;
  state.inputs = simulation_.stage().inputs;
  state.tick_rate = settings_.tick_rate;
  state.world_size = settings_.world_size;
  state.access = doorman_.plan().access;
  state.kept = doorman_.plan().kept;
  state.closing = doorman_.closing();
  state.max_entities = settings_.max_entities;
  state.shown_until = shown_until();
  state.sessions.clear();
  for (const Session* session : listed_sessions()) state.sessions.push_back(capture(*session));
}

SessionState Room::capture(const Session& session) const {
  std::shared_ptr<const Introduction> introduction = session.introduction;
  // Only a game that has asked for the claims has them stored.
  if (introduction && !introduction->claims.empty() && !simulation_.stage().policy.claims) {
    introduction = introduction->options.empty()
                       ? nullptr
                       : std::make_shared<const Introduction>(Introduction{{}, introduction->options});
  }
  const auto& waiting = session.notices.waiting();
  return {session.player,
          session.key,
          session.account,
          session.last_command,
          session.notices.delivered(),
          {waiting.begin(), waiting.end()},
          epoch_,
          session.common_notice(),
          session.is_spectator(),
          session.told_dropped,
          std::move(introduction),
          session.is_on_its_way_out()};
}

void Room::restore(const RoomState& state) {
  roster_.last_player = state.last_player;
  reader_.last_arrival = state.last_arrival;
  simulation_.stage().inputs = state.inputs;
  catch_up_until_ = state.shown_until;
  for (const SessionState& saved : state.sessions) restore(saved);
  simulation_.announce_restore();
  if (state.closing) doorman_.close(*state.closing);
}

void Room::restore(const SessionState& saved) {
  if (saved.is_on_its_way_out) return reader_.add_left(saved.player);
  Session& session = doorman_.restore(saved.player, saved.key, saved.account, saved.spectator, simulation_.stage());
  session.view = detail::no_view;  // until its client says again
  session.told_dropped = saved.told_dropped;
  session.introduction = saved.introduction;
  session.last_command = saved.last_command;
  session.notices = Notices(saved.notices_delivered);
  for (const auto& message : saved.notices) session.notices.add(message);
  session.restored = {saved.epoch, session.notices.last(), saved.common_notice};
}

// A replica only ever moves forwards in time, so the clients must start again in a new epoch, as after a restart.
void Room::take_over_from(Room& other) {
  notifier_.set_tick(current_tick() + 1);
  roster_.last_player = other.last_player();
  for (Session* session : other.listed_sessions()) {
    restore(other.capture(*session));
    if (Session* own = roster_.find(session->player)) own->claim = std::move(session->claim);
  }
  if (other.is_closing()) doorman_.close(*other.why_closing());
  other.close({Reason::moved, "the recording goes on from another tick", true});
}

}  // namespace tickflock::host
