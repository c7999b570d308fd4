#pragma once

#include <functional>
#include <string>

#include "server/host/admin/health.hpp"
#include "server/host/scheduler/rooms.hpp"
#include "server/host/transport/http.hpp"

namespace tickflock::admin {

/// The admin port's routes, and who may use them.
class Routes {
 public:
  struct Access {
    /// The admin token at this moment. With none, only loopback gets past health and metrics.
    std::function<std::string()> token;
    /// Loopback needs it too.
    bool always_needs_token;
    bool allows_edits = false;
  };

  /// `recording` is null unless the server plays one.
  Routes(host::Rooms& rooms, const Health& health, host::Counters& counters, Access access,
         const host::RecordingIndex* recording)
      : rooms_(rooms), health_(health), counters_(counters), access_(std::move(access)), recording_(recording) {}

  void handle(const host::HttpRequest& request, const host::Respond& respond) const;

 private:
  [[nodiscard]] std::optional<host::HttpResponse> denial(const host::HttpRequest& request) const;
  /// A recorded room opens when it is first asked for. Gives the response if it cannot.
  [[nodiscard]] std::optional<host::HttpResponse> open_recorded(const std::string& name) const;
  void handle_room(const host::HttpRequest& request, const host::Respond& respond) const;

  host::Rooms& rooms_;
  const Health& health_;
  host::Counters& counters_;
  Access access_;
  const host::RecordingIndex* recording_;
};

}  // namespace tickflock::admin
