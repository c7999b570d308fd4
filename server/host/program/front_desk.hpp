#pragma once

#include <cstdint>
#include <string>
#include <tickflock/page.hpp>
#include <vector>

#include "server/host/scheduler/rooms.hpp"
#include "server/host/transport/http.hpp"

namespace tickflock::host {

/// What anyone may learn without joining: the page, the list of rooms, and the answer to discovery.
class FrontDesk {
 public:
  struct About {
    std::string name, game;
    /// Then the names of rooms are kept back too.
    bool needs_token;
    Page page;
    std::string page_policy;
    /// Only if it needs tokens.
    CheckToken check_token;
    /// Null unless it plays one.
    const RecordingIndex* recording;
  };

  FrontDesk(About about, const Rooms& rooms);

  [[nodiscard]] HttpResponse serve(const HttpRequest& request) const;
  /// Empty unless the datagram is a question. Call it from one thread only.
  [[nodiscard]] std::vector<std::uint8_t> answer(Bytes datagram, Time now);

 private:
  /// `main` first, then the fullest.
  /// With a name, that room alone, even if it is private.
  [[nodiscard]] std::vector<RoomStatus> listed_rooms(const std::string& only = {}) const;
  [[nodiscard]] HttpResponse rooms_for(const HttpRequest& request) const;

  About about_;
  const Rooms& rooms_;
  std::uint64_t instance_;
  Time second_start_;
  unsigned answers_this_second_ = 0;
  std::vector<RoomStatus> recent_rooms_;
};

}  // namespace tickflock::host
