#include "server/host/storage/save_format.hpp"

#include <algorithm>

#include "protocol/wire/constants.hpp"
#include "protocol/wire/pairs.hpp"
#include "server/host/storage/changes_format.hpp"
#include "server/host/storage/save_frames.hpp"
#include "server/host/storage/world_merger.hpp"

namespace tickflock::storage {
namespace {

constexpr std::size_t session_overhead_bytes = 160;
constexpr std::size_t notice_overhead_bytes = 32;

std::size_t save_size(const host::RoomState& state, const Schema& schema) {
  std::size_t bytes = stored_size(state.simulation) + schema.layout().bytes.size() + session_overhead_bytes;
  for (const host::SessionState& session : state.sessions) {
    bytes += session_overhead_bytes + session.account.size();
    if (const auto& own = session.introduction)
      bytes +=
          own->options.size() + protocol::text_bytes(own->claims) + ((1 + own->claims.size()) * notice_overhead_bytes);
    for (const Buffer& notice : session.notices) bytes += notice_overhead_bytes + notice.size();
  }
  check_frame_size(bytes);
  return bytes;
}

host::RoomState read_base(const stored::Save& save, const Translation& translation) {
  host::RoomState state{read_world(*save.world(), translation),
                        save.last_player(),
                        save.last_arrival(),
                        {},
                        {},
                        save.tick_rate(),
                        save.world_size(),
                        static_cast<host::Access>(save.access()),
                        save.kept()};
  require(save.access() <= stored::Access::MAX, "its room is found in no known way");
  if (save.closing() != nullptr) state.closing = save.closing()->str();
  state.max_entities = save.max_entities();
  state.shown_until = state.simulation.tick + save.lease();
  read_inputs(save.inputs(), translation, state.inputs);
  for (const stored::Session* from : *save.sessions()) state.sessions.push_back(read_session(*from, translation));
  return state;
}

void check_sessions(const host::RoomState& state) {
  PlayerId before = 0;
  std::set<host::SessionKey> keys;
  for (const host::SessionState& session : state.sessions) {
    require(session.player > before && session.player <= state.last_player && keys.insert(session.key).second,
            "a session is repeated or out of order");
    before = session.player;
  }
}

/// `change` is given the state's sessions by their players.
template <class Change>
void change_sessions(host::RoomState& state, Change change) {
  Sessions sessions;
  for (host::SessionState& session : state.sessions) sessions.emplace(session.player, std::move(session));
  change(sessions);
  state.sessions.clear();
  for (auto& [player, session] : sessions) state.sessions.push_back(std::move(session));
}

/// The last of the steps is a state.
void merge(std::span<const stored::Step* const> steps, const Translation& translation, host::RoomState& state) {
  WorldMerger world(state.simulation, translation.own());
  change_sessions(state, [&](Sessions& sessions) {
    for (const stored::Step* step : steps) {
      SessionChanges(*step, translation).apply_to(sessions);
      if (step->changes() != nullptr) world.apply(read_changes(*step->changes(), translation));
    }
  });
  world.finish();
  const stored::Step& last = *steps.back();
  state.simulation.tick = last.tick();
  state.shown_until = last.tick() + last.lease();
  state.last_player = last.last_player();
  state.last_arrival = last.last_arrival();
  if (last.changes()->closing() != nullptr) state.closing = last.changes()->closing()->str();
  state.inputs.clear();
  read_inputs(last.inputs(), translation, state.inputs);
  check_sessions(state);
}

void read_ticks(std::span<const stored::Step* const> steps, const Translation& translation, SavedRoom& saved) {
  const host::RoomState& state = saved.state;
  require(state.tick_rate != 0 && state.world_size >= 1 && state.world_size <= 1e6F,
          "its tick rate or world size is impossible");
  Tick before = state.simulation.tick;
  for (const stored::Step* step : steps) {
    require(step->tick() > before && step->tick() - before <= protocol::max_tick_rate, "its ticks are out of order");
    before = step->tick();
    SavedTick& tick =
        saved.ticks.emplace_back(SavedTick{step->tick(), step->tick() + step->lease(), step->last_player(),
                                           step->last_arrival(), step->checksum(), SessionChanges(*step, translation)});
    try {
      read_inputs(step->inputs(), translation, tick.inputs);
    } catch (const UnknownValue&) {
      throw;  // which the operator may choose to discard
    } catch (const BadFile& error) {
      tick.problem = error.what();
    }
  }
}

Buffer file_of_one_frame(const Format& format, Bytes frame) {
  std::uint64_t chain = 0;
  Buffer file = file_head(format, frame, chain);
  file.insert(file.end(), frame.begin(), frame.end());
  return file;
}

}  // namespace

Buffer write_base(const host::RoomState& state, const Schema& schema) {
  Builder builder(save_size(state, schema));
  const auto own_schema = put_bytes(builder, schema.layout().bytes);
  const auto world = write_world(builder, state.simulation);
  std::vector<flatbuffers::Offset<stored::Session>> sessions;
  sessions.reserve(state.sessions.size());
  for (const host::SessionState& session : state.sessions) sessions.push_back(write_session(builder, session));
  const auto inputs = write_inputs(builder, state.inputs);
  const auto closing = state.closing ? builder.CreateString(*state.closing) : 0;
  builder.Finish(stored::CreateSave(builder, own_schema, world, state.last_player, state.last_arrival,
                                    builder.CreateVector(sessions), inputs, static_cast<std::uint16_t>(state.tick_rate),
                                    state.world_size, static_cast<stored::Access>(state.access), state.kept, closing,
                                    state.max_entities, lease_of(state.simulation.tick, state.shown_until)));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

std::string write_save(const host::RoomState& state, const Schema& schema) {
  const Buffer file = file_of_one_frame(save_format, write_base(state, schema));
  return {file.begin(), file.end()};
}

void SavedRoom::bring_sessions_to(std::size_t count, host::RoomState& target) const {
  if (count == 0) return;
  change_sessions(target, [&](Sessions& sessions) {
    for (const SavedTick& tick : std::span(ticks).first(count)) tick.sessions.apply_to(sessions);
  });
  target.last_player = ticks[count - 1].last_player;
  target.last_arrival = ticks[count - 1].last_arrival;
  check_sessions(target);
}

std::vector<host::SessionState> SavedRoom::newest_sessions() const {
  host::RoomState newest{.sessions = state.sessions};
  bring_sessions_to(ticks.size(), newest);
  return std::move(newest.sessions);
}

SavedRoom read_save(Bytes base, std::span<const Bytes> frames, const Schema& schema, std::set<std::string>* discarded) {
  const auto& save = root_of<stored::Save>(base);
  const Bytes stored_schema = protocol::bytes_of(save.schema());
  const Translation translation(stored_schema, schema, discarded);
  SavedRoom saved{.state = read_base(save, translation), .schema = {stored_schema.begin(), stored_schema.end()}};
  check_sessions(saved.state);

  std::vector<const stored::Step*> steps;
  std::size_t up_to_state = 0;
  for (const Bytes frame : frames) {
    steps.push_back(&root_of<stored::Step>(frame));
    if (steps.back()->changes() != nullptr) up_to_state = steps.size();
  }
  if (up_to_state != 0) merge(std::span(steps).first(up_to_state), translation, saved.state);
  if (up_to_state != steps.size()) read_ticks(std::span(steps).subspan(up_to_state), translation, saved);
  return saved;
}

SavedRoom read_save(std::istream& in, const Schema& schema, std::set<std::string>* discarded) {
  const SaveFrames frames = read_save_frames(in);
  SavedRoom saved =
      read_save(frames.base, std::vector<Bytes>(frames.steps.begin(), frames.steps.end()), schema, discarded);
  saved.torn_bytes = frames.torn_bytes;
  return saved;
}

Buffer write_identity(const std::string& pem) {
  Builder builder;
  builder.Finish(stored::CreateIdentity(builder, builder.CreateString(pem)));
  return file_of_one_frame(identity_format, {builder.GetBufferPointer(), builder.GetSize()});
}

std::string read_identity(std::istream& in) {
  return root_of<stored::Identity>(FrameReader(in, identity_format).only()).pem()->str();
}

}  // namespace tickflock::storage
