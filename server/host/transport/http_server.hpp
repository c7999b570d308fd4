#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "server/host/room/counters.hpp"
#include "server/host/room/transport.hpp"
#include "server/host/transport/http.hpp"
#include "server/host/transport/identity.hpp"
#include "server/host/transport/limits.hpp"
#include "server/host/transport/proxies.hpp"

namespace tickflock::host {

/// Serves one TCP port on a thread of its own.
class HttpServer {
 public:
  struct Options {
    const char* thread_name;
    GateLimits limits;
    HttpHandler handler;
    /// If set, /ws is a WebSocket, which is handed on with its first message.
    std::function<void(std::unique_ptr<Transport>, Bytes)> admit;
    /// A client may begin with TLS; `tls_only` sends the others to https.
    CurrentIdentity identity;
    bool tls_only = false;
    TrustedProxies proxies;
    /// Checking a join takes about as long as a TLS handshake, and is limited likewise.
    bool joins_are_costly = false;
  };

  /// Listens at once, so that a port in use is known early. Throws std::runtime_error.
  HttpServer(const std::string& address, std::uint16_t port, Counters& counters);
  ~HttpServer();

  [[nodiscard]] std::uint16_t port() const;
  void start(Options options);
  /// Gives WebSockets a moment to send their last packets, then ends the thread.
  void stop();

  struct Shared;

 private:
  std::unique_ptr<Shared> shared_;
};

}  // namespace tickflock::host
