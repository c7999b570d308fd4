#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "server/host/admin/http_client.hpp"
#include "server/host/admin/reservations.hpp"
#include "server/host/scheduler/rooms.hpp"

namespace tickflock::admin {

/// Keeps a GameServer's `players` counter and list true. It may have either, both or neither.
class AgonesPlayers {
 public:
  AgonesPlayers(HttpClient sidecar, Duration reservation_time, const host::Rooms& rooms, const host::Counters& counters)
      : sidecar_(std::move(sidecar)), rooms_(rooms), counters_(counters), reservations_(reservation_time) {}

  /// Tells the sidecar what has changed. While not `offering`, both have no capacity, so that no allocation picks this
  /// server. What the sidecar does not take is tried again in the next call.
  void update(bool offering);
  [[nodiscard]] bool has_reservations() const { return reservations_.places() > 0; }

 private:
  struct Resource {
    std::string path;
    bool exists = true;
    /// What its capacity was, while that is set to 0.
    std::optional<std::int64_t> withdrawn_capacity;
  };
  struct Figures {
    std::int64_t count, capacity;
  };

  /// Nothing if there is no such resource, or no answer.
  std::optional<Figures> read(Resource& resource) const;
  [[nodiscard]] bool patch(const Resource& resource, const char* field, std::int64_t value) const;
  void offer(Resource& resource, bool offering) const;
  void update_counter();
  void update_list();

  HttpClient sidecar_;
  const host::Rooms& rooms_;
  const host::Counters& counters_;

  Resource counter_{"/v1beta1/counters/players"}, list_{"/v1beta1/lists/players"};
  Reservations reservations_;
  /// The count as this server left it.
  std::int64_t last_count_ = 0;
  std::set<std::string> listed_;
};

}  // namespace tickflock::admin
