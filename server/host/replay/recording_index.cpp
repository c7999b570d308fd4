#include "server/host/replay/recording_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "protocol/base/text.hpp"
#include "server/host/storage/file.hpp"

namespace tickflock::host {
namespace {

using storage::require;

/// Onlookers' numbers begin at a multiple of this, far from those of any players whose entities the world began with.
constexpr PlayerId onlooker_spacing = 1'000'000;
constexpr PlayerId max_recorded_player = 4'000'000'000;

}  // namespace

RecordingIndex::RecordingIndex(const std::string& path, const detail::GameDefinition& game)
    : file_(path, std::ios::binary) {
  if (!file_) storage::fail_on("cannot open", path);
  try {
    if (!std::filesystem::is_regular_file(path)) throw storage::BadFile("it must be a plain file, to seek in");
    read_all(game);
  } catch (const storage::BadFile& error) {
    throw storage::BadFile(path + ": " + error.what());
  }
}

void RecordingIndex::read_all(const detail::GameDefinition& game) {
  storage::FrameReader& reader = reader_.emplace(file_, storage::recording_format);
  head_.emplace(storage::read_head(reader, game));
  std::map<std::uint64_t, RecordedRoom*> open_rooms;
  storage::FrameReader::Place next = reader.place();
  is_cut_off_ = storage::read_entries(reader, [&](const stored::Entry& entry) {
    const storage::FrameReader::Place place = std::exchange(next, reader.place());
    RecordedRoom*& room = open_rooms[entry.room()];
    require((room == nullptr) == (entry.opening() != nullptr), "a room opens twice, or has ticks before it opens");
    if (room == nullptr) room = &add_room(*entry.opening(), place);
    storage::for_each_table(entry.ticks(), [&](const stored::Tick& tick) { note_tick(*room, tick); });
    if (entry.ticks() != nullptr && entry.ticks()->size() != 0) room->frames.push_back({place, room->last_tick});
    if (entry.closed()) open_rooms.erase(entry.room());
    return true;
  });
  require(rooms_.contains(main_room), "it has no room main");
}

RecordedRoom& RecordingIndex::add_room(const stored::Opening& opening, storage::FrameReader::Place place) {
  const std::string recorded_name = opening.name()->str();
  require(protocol::is_room_name(recorded_name), "a room has no name");
  std::string name = recorded_name;
  std::uint64_t& number = last_numbers_.try_emplace(recorded_name, 1).first->second;
  while (rooms_.contains(name)) {
    const std::string suffix = fmt::format("-{}", ++number);
    name = recorded_name.substr(0, protocol::max_room_name_bytes - suffix.size()) + suffix;
  }
  const Tick tick = opening.world()->tick();
  return rooms_[name] = {name, recorded_name, tick, tick, {place, tick}};
}

void RecordingIndex::note_tick(RecordedRoom& room, const stored::Tick& tick) {
  require(tick.tick() >= room.last_tick, "its ticks are out of order");
  room.last_tick = tick.tick();
  storage::for_each_table(tick.inputs(), [&](const stored::Input& input) {
    ++room.input_count;
    require(input.player() <= max_recorded_player, "a player has an impossible number");
    last_player_ = std::max(last_player_, input.player());
    // A job can end after its player has left.
    if (input.player() == 0 || input.kind() == stored::InputKind::JobEnded) return;
    RecordedRoom::Player& player = room.players[input.player()];
    if (input.kind() == stored::InputKind::Left) player.left = tick.tick();
    if (input.kind() != stored::InputKind::Joined) return;
    player.came = tick.tick();
    const Bytes account = input.parts()->size() != 0 ? protocol::bytes_of(input.parts()->Get(0)->bytes()) : Bytes();
    player.account.assign(account.begin(), account.end());
  });
}

PlayerId RecordingIndex::first_onlooker() const {
  return (((last_player_ / onlooker_spacing) + 1) * onlooker_spacing) + 1;
}

std::optional<Goodbye> RecordingIndex::direct(JoinRequest& request) const {
  const bool asks_for_list = request.match && request.match->kind == Matchmaking::Kind::list;
  if (request.resume || asks_for_list) return std::nullopt;
  if (request.match && !request.names_room) {
    const auto inputs_of = [](const auto& entry) { return entry.second.input_count; };
    request.room = std::ranges::max_element(rooms_, {}, inputs_of)->first;
  }
  if (!rooms_.contains(request.room))
    return Goodbye{Reason::no_room, fmt::format("this is a recording, and it has no room {}", request.room)};
  request.match.reset();
  request.introduction.claims.clear();
  request.spectator = true;
  return std::nullopt;
}

storage::Buffer RecordingIndex::read(const RecordedRoom::Frame& frame) const {
  const std::lock_guard lock(mutex_);
  reader_->go_to(frame.place);
  std::optional<storage::Buffer> bytes = reader_->next();
  require(bytes.has_value(), "it has been cut off since it was opened");
  return std::move(*bytes);
}

}  // namespace tickflock::host
