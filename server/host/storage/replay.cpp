#include "server/host/storage/replay.hpp"

#include <fmt/core.h>

#include "protocol/base/text.hpp"
#include "server/host/room/failure.hpp"
#include "server/host/storage/checksum.hpp"
#include "server/host/storage/world_format.hpp"
#include "server/sim/nobody.hpp"

namespace tickflock::storage {
namespace {

class Replay {
 public:
  Replay(const stored::Recording& head, const detail::GameDefinition& game, ReplayResult& result)
      : game_(game),
        translation_(protocol::bytes_of(head.schema()), *game.schema),
        settings_{.tick_rate = head.tick_rate(), .world_size = head.world_size(), .max_entities = head.max_entities()},
        result_(result) {
    require(settings_.tick_rate != 0 && settings_.world_size >= 1 && settings_.world_size <= 1e6F,
            "its tick rate or world size is impossible");
    require(head.max_rewind_seconds() >= 0 && head.max_rewind_seconds() <= 60,
            "its --max-rewind-seconds is impossible");
    settings_.max_rewind = from_seconds(head.max_rewind_seconds());
    settings_.send_rate = head.send_rate();
  }

  void play(const stored::Entry& entry) {
    if (entry.opening() != nullptr) open(entry.room(), *entry.opening());
    const auto found = rooms_.find(entry.room());
    require(found != rooms_.end() || result_.difference, "it has ticks of a room that is not open");
    for (flatbuffers::uoffset_t at = 0; entry.ticks() != nullptr && at < entry.ticks()->size() && !result_.difference;
         ++at)
      run_until(found->second, *entry.ticks()->Get(at));
    if (entry.closed()) rooms_.erase(entry.room());
  }

 private:
  struct Room {
    std::unique_ptr<sim::Simulation> simulation;
    std::optional<Tick> matched;
    bool failed = false;
  };

  void open(std::uint64_t number, const stored::Opening& opening) {
    const std::string name = opening.name()->str();
    require(protocol::is_room_name(name) && !rooms_.contains(number), "a room opens twice, or has no name");
    const sim::State start = read_world(*opening.world(), translation_);
    Room& room = rooms_[number];
    ++result_.rooms;
    const auto build = [&](const sim::State* state) {
      room.simulation =
          std::make_unique<sim::Simulation>(game_, name, settings_, nobody_, nobody_, 0, state, start.options);
    };
    const auto failure = host::failure_of([&] {
      settings_.seed = start.seed;
      if (!opening.restored()) {
        build(nullptr);
        if (checksum_of(room) == opening.checksum()) return;
        result_.notes.push_back(
            fmt::format("room {}: initialize() now makes another world, so it starts from the recorded one", name));
      }
      build(&start);
      room.simulation->announce_restore();
    });
    if (failure) {
      result_.difference =
          fmt::format("room {}: tick {} differs: the room does not open: {}", name, start.tick, *failure);
    } else {
      compare(room, opening.checksum());
    }
  }

  void run_until(Room& room, const stored::Tick& recorded) {
    detail::Stage& stage = room.simulation->stage();
    // The last tick comes a second time if its checksum was taken as the room closed.
    require(!room.failed && recorded.tick() >= stage.tick && recorded.tick() - stage.tick <= settings_.tick_rate,
            "its ticks are out of order");
    while (stage.tick < recorded.tick()) {
      const bool last = stage.tick + 1 == recorded.tick();
      if (last) read_inputs(recorded.inputs(), translation_, stage.inputs);
      result_.commands += static_cast<std::uint64_t>(std::ranges::count(
          stage.inputs.entries(), detail::InputQueue::Kind::command, &detail::InputQueue::Entry::kind));
      const auto failure = host::failure_of([&] { room.simulation->step(); });
      ++result_.ticks;
      result_.seconds += 1.0 / settings_.tick_rate;
      room.failed = failure.has_value();
      if (room.failed != (last && recorded.failed())) {
        differs(room, failure ? "the game throws: " + *failure : "the game threw then, and does not now");
        return;
      }
      if (failure)
        result_.notes.push_back(
            fmt::format("room {}: tick {} throws, as it did then: {}", stage.room, stage.tick, *failure));
    }
    if (recorded.checked()) compare(room, recorded.checksum());
  }

  std::uint64_t checksum_of(const Room& room) {
    room.simulation->capture(scratch_);
    return checksum(scratch_, translation_.own(), translation_.stored());
  }

  void compare(Room& room, std::uint64_t recorded) {
    if (checksum_of(room) != recorded) {
      differs(room, "the world is not as it was");
      return;
    }
    room.matched = room.simulation->stage().tick;
    ++result_.checksums;
  }

  void differs(const Room& room, const std::string& how) {
    const detail::Stage& stage = room.simulation->stage();
    result_.difference = fmt::format("room {}: tick {} differs: {}", stage.room, stage.tick, how);
    if (room.matched) *result_.difference += fmt::format("; the last checksum to match was of tick {}", *room.matched);
  }

  const detail::GameDefinition& game_;
  Translation translation_;
  RoomSettings settings_;
  ReplayResult& result_;
  sim::Nobody nobody_;
  std::map<std::uint64_t, Room> rooms_;
  sim::State scratch_;
};

}  // namespace

ReplayResult replay(std::istream& in, const detail::GameDefinition& game,
                    const std::function<void(const FlagValues&)>& set_flags) {
  FrameReader reader(in, recording_format);
  const std::optional<Buffer> first = reader.next();
  ReplayResult result{.cut_off = true};
  if (first) {
    const auto& head = root_of<stored::Recording>(*first);
    result.build = protocol::printable(head.build()->string_view());
    Replay rooms(head, game, result);
    FlagValues flags;
    for (const stored::Setting* flag : *head.flags()) flags[flag->name()->str()] = flag->value()->str();
    set_flags(flags);
    while (const std::optional<Buffer> frame = reader.next()) {
      const auto& entry = root_of<stored::Entry>(*frame);
      if (entry.room() == 0) {
        reader.require_end();
        result.cut_off = false;
        break;
      }
      rooms.play(entry);
      if (result.difference) break;
    }
  }
  if (result.rooms == 0)
    throw BadFile(result.cut_off ? "it is cut off before its first room, so there is nothing to replay"
                                 : "it has no room to replay");
  return result;
}

}  // namespace tickflock::storage
