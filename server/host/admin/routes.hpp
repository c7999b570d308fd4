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
  };

  Routes(host::Rooms& rooms, const Health& health, host::Counters& counters, Access access)
      : rooms_(rooms), health_(health), counters_(counters), access_(std::move(access)) {}

  void handle(const host::HttpRequest& request, const host::Respond& respond) const;

 private:
  [[nodiscard]] std::optional<host::HttpResponse> denial(const host::HttpRequest& request) const;
  void handle_room(const host::HttpRequest& request, const host::Respond& respond) const;

  host::Rooms& rooms_;
  const Health& health_;
  host::Counters& counters_;
  Access access_;
};

}  // namespace tickflock::admin
