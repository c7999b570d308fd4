#include "server/host/program/front_desk.hpp"

#include <algorithm>

#include "protocol/base/secure_random.hpp"
#include "protocol/secure/tls.hpp"
#include "protocol/wire/discovery.hpp"
#include "server/cli/json.hpp"
#include "server/host/transport/pages.hpp"

namespace tickflock::host {
namespace {

constexpr std::size_t max_listed_rooms = 100;
constexpr unsigned max_answers_per_second = 200;
/// What a room takes in an answer, besides its name; and what the answer takes besides its rooms.
constexpr std::size_t room_bytes = 40;
constexpr std::size_t closing_bytes = 80;

void add_unopened(const RecordingIndex& recording, std::vector<RoomStatus>& rooms) {
  for (const auto& [name, recorded] : recording.rooms()) {
    if (rooms.size() >= max_listed_rooms) return;
    if (std::ranges::count(rooms, name, &RoomStatus::name) == 0) rooms.push_back({.name = name});
  }
}

}  // namespace

FrontDesk::FrontDesk(About about, const Rooms& rooms)
    : about_(std::move(about)), rooms_(rooms), instance_(protocol::secure_random()) {}

std::vector<RoomStatus> FrontDesk::listed_rooms(const std::string& only) const {
  std::vector<RoomStatus> rooms = rooms_.statuses();
  if (about_.recording != nullptr) add_unopened(*about_.recording, rooms);
  std::erase_if(rooms, [&](const RoomStatus& room) {
    if (!only.empty()) return room.name != only;
    // One that is still opening may come from the save of a private room.
    const std::optional<RoomSummary> summary = rooms_.summary(room.name);
    return summary ? summary->access == Access::secret : room.name != main_room && about_.recording == nullptr;
  });
  std::ranges::stable_sort(rooms, std::greater(),
                           [](const RoomStatus& room) { return std::pair(room.name == main_room, room.clients); });
  rooms.resize(std::min(rooms.size(), max_listed_rooms));
  return rooms;
}

HttpResponse FrontDesk::serve(const HttpRequest& request) const {
  if (request.method != "GET") return {405, "use GET\n"};
  if (request.path == "/rooms") return rooms_for(request);
  return serve_page(about_.page, request, about_.page_policy).value_or(HttpResponse{404, "no such page\n"});
}

// Where tokens are needed, it lists only what the request's own token may join.
HttpResponse FrontDesk::rooms_for(const HttpRequest& request) const {
  const Grant grant = about_.needs_token ? about_.check_token(request.credentials("bearer").value_or("")) : Grant();
  const bool can_join = grant.error.empty();
  cli::Json rooms = cli::Json::array();
  for (const RoomStatus& room : can_join ? listed_rooms(grant.room) : std::vector<RoomStatus>()) {
    rooms.push_back({{"name", room.name}, {"players", room.clients}});
    const std::optional<RoomSummary> summary = rooms_.summary(room.name);
    if (!summary) continue;
    const ListedRoom& listed = summary->listed;
    if (summary->access == Access::matched)
      rooms.back().update({{"capacity", listed.capacity}, {"locked", listed.locked}, {"options", listed.options}});
    if (!listed.listing.empty()) rooms.back()["listing"] = listed.listing;
  }
  const cli::Json body{{"name", about_.name},
                       {"game", about_.game},
                       {"needs_token", about_.needs_token},
                       {"can_join", can_join},
                       {"only_room", grant.room.empty() ? cli::Json() : cli::Json(grant.room)},
                       {"recording", about_.recording != nullptr},
                       {"rooms", rooms}};
  return {200, cli::to_text(body) + "\n", "application/json"};
}

std::vector<std::uint8_t> FrontDesk::answer(Bytes datagram, Time now) {
  if (protocol::read_discovery(datagram, protocol::question_identifier) == nullptr) return {};
  if (now - second_start_ >= std::chrono::seconds(1)) {
    second_start_ = now;
    answers_this_second_ = 0;
    if (!about_.needs_token) recent_rooms_ = listed_rooms();
  }
  if (++answers_this_second_ > max_answers_per_second) return {};

  const std::size_t limit = std::min(datagram.size(), protocol::max_datagram_bytes);
  flatbuffers::FlatBufferBuilder builder;
  const auto name = builder.CreateString(about_.name);
  const auto game = builder.CreateString(about_.game);
  std::vector<flatbuffers::Offset<wire::RoomInfo>> rooms;
  for (const RoomStatus& room : recent_rooms_) {
    if (builder.GetSize() + (rooms.size() * 4) + room.name.size() + room_bytes + closing_bytes > limit) break;
    rooms.push_back(wire::CreateRoomInfoDirect(builder, room.name.c_str(), static_cast<std::uint32_t>(room.clients)));
  }
  builder.Finish(
      wire::CreateDiscovery(builder, 0, instance_, name, game, about_.needs_token, builder.CreateVector(rooms)),
      protocol::answer_identifier);
  if (builder.GetSize() > limit) return {};
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

}  // namespace tickflock::host
