#include "server/sim/simulation.hpp"

#include "server/sim/edit.hpp"

namespace tickflock::sim {
namespace {

/// Each room draws its own numbers, and draws the same ones whenever the server's seed is the same.
Random random_for(std::uint64_t seed, std::string_view room) {
  for (const char letter : room) seed = detail::mix(seed + static_cast<unsigned char>(letter));
  return Random(seed);
}

}  // namespace

std::vector<std::uint8_t> default_options(const Schema& schema, Role role) {
  const Type* type = detail::options_type(schema, role);
  if (type == nullptr) return {};
  std::vector<detail::Value> values;
  values.reserve(type->fields.size());
  for (const Field& field : type->fields) values.push_back({field.layout.default_bits});
  return detail::write_table(*type, values);
}

Simulation::Simulation(const detail::GameDefinition& game, const std::string& room, const RoomSettings& settings,
                       detail::ChangeSink& changes, detail::Outbox& outbox, Tick first_tick, const State* saved,
                       Bytes options)
    : schema_(*game.schema), stage_{room, settings, first_tick, Random(0), {}, changes, outbox, {}} {
  if (saved != nullptr) stage_.settings.seed = saved->seed;
  build_world(game, saved != nullptr ? saved->options : options);
  if (saved != nullptr) load(*saved);
  begin();
}

Simulation::Simulation(const detail::GameDefinition& game, const std::string& room, const RoomSettings& settings,
                       detail::ChangeSink& changes, detail::Outbox& outbox, const Bookmark& bookmark)
    : schema_(*game.schema), stage_{room, settings, 0, Random(0), {}, changes, outbox, {}} {
  stage_.settings.seed = bookmark.state.seed;
  build_world(game, bookmark.state.options);
  load(bookmark.state);
  if (!stage_.restored_handlers.empty()) rebuild_members(bookmark.state);
  begin();
  if (bookmark.pasts.empty()) return;
  std::vector<detail::Past> pasts = bookmark.pasts;
  stage_.loading_pasts.emit(pasts);
  if (!stage_.lines) return;
  stage_.lines->load(bookmark.lines);
  changes.settle(stage_.sight);
}

void Simulation::build_world(const detail::GameDefinition& game, Bytes options) {
  stage_.random = random_for(stage_.settings.seed, stage_.room);
  stage_.options.assign(options.begin(), options.end());
  if (stage_.options.empty()) stage_.options = default_options(schema_, Role::room_options);
  if (schema_.layout().lined != 0) {
    stage_.lines = std::make_unique<detail::Lines>(schema_, stage_.tick, stage_.changes);
    stage_.changes.follow(*stage_.lines);
  }
  world_ = game.make_world(stage_);
  world_->systems().initialize();
}

void Simulation::load(const State& saved) {
  stage_.tick = saved.tick;
  stage_.random = Random(saved.random);
  world_->load(saved.world);
  stage_.sight.load(saved.sight);
  if (saved.match.revision != 0) stage_.match = saved.match;
}

void Simulation::begin() const {
  world_->replication().execute();
  stage_.began.emit();
}

void Simulation::announce_restore() const {
  for (const auto& handler : std::vector(stage_.restored_handlers)) handler();
  begin();
}

void Simulation::rebuild_members(const State& saved) {
  detail::MatchState match = stage_.match;
  for (const auto& handler : std::vector(stage_.restored_handlers)) handler();
  stage_.match = std::move(match);
  load(saved);
}

void Simulation::capture(State& state) const {
  state.seed = stage_.settings.seed;
  state.tick = stage_.tick;
  state.random = stage_.random.state();
  world_->imager().capture(state.world);
  stage_.sight.capture(state.sight);
  state.match = stage_.match;
  state.options = stage_.options;
}

Bookmark Simulation::bookmark() const {
  Bookmark bookmark;
  capture(bookmark.state);
  stage_.copying_pasts.emit(bookmark.pasts);
  if (stage_.lines && !bookmark.pasts.empty()) bookmark.lines = stage_.lines->image();
  return bookmark;
}

void Simulation::step() {
  ++stage_.tick;
  apply_edits(*world_, stage_.inputs);
  world_->systems().execute();
  world_->systems().cleanup();
  for (const detail::InputQueue::Entry& input : stage_.inputs.entries()) {
    if (input.kind == detail::InputQueue::Kind::left) stage_.sight.forget(input.sender.player);
    if (input.kind == detail::InputQueue::Kind::job_ended) stage_.match.jobs.erase(input.number);
  }
  world_->replication().execute();
  stage_.stepped.emit();
  stage_.inputs.clear();
}

}  // namespace tickflock::sim
