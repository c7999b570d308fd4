#include "server/host/storage/room_replay.hpp"

#include <fmt/core.h>

#include "protocol/base/text.hpp"
#include "server/host/room/failure.hpp"
#include "server/host/storage/checksum.hpp"

namespace tickflock::storage {

RecordingHead::RecordingHead(Bytes frame, const detail::GameDefinition& own_game) : game(own_game) {
  const auto& head = root_of<stored::Recording>(frame);
  schema = copy_of(head.schema());
  const Translation of_this_game(schema, *game.schema);
  build = protocol::printable(head.build()->string_view());
  settings = {.tick_rate = head.tick_rate(), .world_size = head.world_size(), .max_entities = head.max_entities()};
  require(settings.tick_rate != 0 && settings.world_size >= 1 && settings.world_size <= 1e6F,
          "its tick rate or world size is impossible");
  require(head.max_rewind_seconds() >= 0 && head.max_rewind_seconds() <= 60, "its --max-rewind-seconds is impossible");
  settings.max_rewind = from_seconds(head.max_rewind_seconds());
  settings.send_rate = head.send_rate();
  for (const stored::Setting* flag : *head.flags()) flags[flag->name()->str()] = flag->value()->str();
}

RoomReplay::RoomReplay(const RecordingHead& head, detail::ChangeSink& changes, detail::Outbox& outbox)
    : head_(head), translation_(head.schema, *head.game.schema), changes_(changes), outbox_(outbox) {}

void RoomReplay::open(const stored::Opening& opening, Origin origin) {
  const std::string name = opening.name()->str();
  require(protocol::is_room_name(name), "a room has no name");
  const sim::State start = read_world(*opening.world(), translation_);
  RoomSettings settings = head_.settings;
  settings.seed = start.seed;
  simulation_.reset();
  difference.reset();
  const auto thrown = host::failure_of([&] {
    auto built = std::make_unique<sim::Simulation>(head_.game, name, settings, changes_, outbox_, 0,
                                                   origin == Origin::recording ? &start : nullptr, start.options);
    if (origin == Origin::recording) built->announce_restore();
    simulation_ = std::move(built);
  });
  if (thrown) {
    difference = fmt::format("tick {} differs: the room does not open: {}", start.tick, *thrown);
  } else {
    compare(opening.checksum());
  }
}

RoomReplay::Origin RoomReplay::open_either_way(const stored::Opening& opening) {
  if (!opening.restored()) {
    open(opening, Origin::initialize);
    if (!difference || !is_open()) return Origin::initialize;
  }
  open(opening, Origin::recording);
  return Origin::recording;
}

void RoomReplay::open(const std::string& name, const sim::Bookmark& bookmark) {
  simulation_ = std::make_unique<sim::Simulation>(head_.game, name, head_.settings, changes_, outbox_, bookmark);
}

void RoomReplay::advance(const stored::Tick& recorded) {
  // The last tick comes a second time if its checksum was taken as the room closed.
  require(!failure && recorded.tick() >= tick() && recorded.tick() - tick() <= head_.settings.tick_rate,
          "its ticks are out of order");
  if (tick() < recorded.tick()) run_tick(tick() + 1 == recorded.tick() ? &recorded : nullptr);
  if (tick() == recorded.tick() && recorded.checked() && !difference) compare(recorded.checksum());
}

// A tick that had nothing to say is not in the recording, and so is null here.
void RoomReplay::run_tick(const stored::Tick* recorded) {
  detail::InputQueue& inputs = simulation_->stage().inputs;
  if (recorded != nullptr) read_inputs(recorded->inputs(), translation_, inputs);
  commands += static_cast<std::uint64_t>(
      std::ranges::count(inputs.entries(), detail::InputQueue::Kind::command, &detail::InputQueue::Entry::kind));
  ++ticks;
  failure = host::failure_of([&] { simulation_->step(); });
  const bool threw_then = recorded != nullptr && recorded->failed();
  if (failure && !threw_then) differs("the game throws: " + *failure);
  if (threw_then && !failure) differs("the game threw then, and does not now");
}

void RoomReplay::compare(std::uint64_t recorded) {
  simulation_->capture(scratch_);
  if (checksum(scratch_, translation_.own(), translation_.stored()) != recorded)
    return differs("the world is not as it was");
  matched_ = tick();
  ++checksums;
}

void RoomReplay::differs(const std::string& how) {
  difference = fmt::format("tick {} differs: {}", tick(), how);
  if (matched_) *difference += fmt::format("; the last checksum to match was of tick {}", *matched_);
}

}  // namespace tickflock::storage
