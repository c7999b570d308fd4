#pragma once

#include <cstddef>
#include <string>

#include "server/host/net/http.hpp"
#include "server/host/net/rooms.hpp"

namespace tickflock::admin {

/// The admin port's routes, and who may use them.
class Routes {
 public:
  /// With no token, only loopback gets past /healthz and /metrics.
  Routes(host::Rooms& rooms, host::Counters& counters, std::size_t max_clients, std::string token)
      : rooms_(rooms), counters_(counters), max_clients_(max_clients), token_(std::move(token)) {}

  void handle(const host::HttpRequest& request, const host::Respond& respond) const;

 private:
  [[nodiscard]] host::HttpResponse health() const;
  [[nodiscard]] std::optional<host::HttpResponse> denial(const host::HttpRequest& request) const;
  void handle_room(const host::HttpRequest& request, const host::Respond& respond) const;

  host::Rooms& rooms_;
  host::Counters& counters_;
  std::size_t max_clients_;
  std::string token_;
};

}  // namespace tickflock::admin
