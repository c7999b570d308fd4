#include "server/host/storage/replay.hpp"

#include <fmt/core.h>

#include "server/sim/nobody.hpp"

namespace tickflock::storage {
namespace {

constexpr const char* cut_off_early = "it is cut off before its first room, so there is nothing to replay";

/// All of a recording's rooms, each as far as the file has been read.
class ReplayedRooms {
 public:
  ReplayedRooms(const RecordingHead& head, ReplayResult& result) : head_(head), result_(result) {}

  void play(const stored::Entry& entry) {
    if (entry.opening() != nullptr) open(entry.room(), *entry.opening());
    const auto found = rooms_.find(entry.room());
    require(found != rooms_.end(), "it has ticks of a room that is not open");
    auto& [name, room] = found->second;
    for_each_table(entry.ticks(), [&room = *room](const stored::Tick& recorded) {
      for (bool is_reached = false; !is_reached && !room.difference; is_reached = room.tick() == recorded.tick())
        room.advance(recorded);
    });
    result_.ticks += std::exchange(room->ticks, 0);
    result_.commands += std::exchange(room->commands, 0);
    result_.checksums += std::exchange(room->checksums, 0);
    if (room->difference) {
      result_.difference = fmt::format("room {}: {}", name, *room->difference);
    } else if (room->failure) {
      result_.notes.push_back(
          fmt::format("room {}: tick {} throws, as it did then: {}", name, room->tick(), *room->failure));
    }
    if (entry.closed()) rooms_.erase(found);
  }

 private:
  struct Room {
    std::string name;
    std::unique_ptr<RoomReplay> replay;
  };

  void open(std::uint64_t number, const stored::Opening& opening) {
    require(!rooms_.contains(number), "a room opens twice");
    const Room& room = rooms_[number] = {opening.name()->str(), std::make_unique<RoomReplay>(head_, nobody_, nobody_)};
    ++result_.rooms;
    if (room.replay->open_either_way(opening) == RoomReplay::Origin::recording && !opening.restored()) {
      result_.notes.push_back(
          fmt::format("room {}: initialize() now makes another world, so it starts from the recorded one", room.name));
    }
  }

  const RecordingHead& head_;
  ReplayResult& result_;
  sim::Nobody nobody_;
  std::map<std::uint64_t, Room> rooms_;
};

}  // namespace

bool read_entries(FrameReader& reader, const std::function<bool(const stored::Entry&)>& visit) {
  bool has_room = false;
  bool is_cut_off = true;
  while (const std::optional<Buffer> frame = reader.next()) {
    const auto& entry = root_of<stored::Entry>(*frame);
    if (entry.room() == 0) {
      reader.require_end();
      is_cut_off = false;
      break;
    }
    has_room = true;
    if (!visit(entry)) break;
  }
  if (!has_room) throw BadFile(is_cut_off ? cut_off_early : "it has no room to replay");
  return is_cut_off;
}

RecordingHead read_head(FrameReader& reader, const detail::GameDefinition& game) {
  const std::optional<Buffer> first = reader.next();
  if (!first) throw BadFile(cut_off_early);
  return {*first, game};
}

ReplayResult replay(std::istream& in, const detail::GameDefinition& game,
                    const std::function<void(const FlagValues&)>& set_flags) {
  FrameReader reader(in, recording_format);
  const RecordingHead head = read_head(reader, game);
  set_flags(head.flags);
  ReplayResult result{.build = head.build};
  ReplayedRooms rooms(head, result);
  result.cut_off = read_entries(reader, [&](const stored::Entry& entry) {
    rooms.play(entry);
    return !result.difference;
  });
  result.seconds = static_cast<double>(result.ticks) / head.settings.tick_rate;
  return result;
}

}  // namespace tickflock::storage
