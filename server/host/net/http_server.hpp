#pragma once

#include <openssl/ssl.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "server/host/net/http.hpp"
#include "server/host/net/limits.hpp"
#include "server/host/room/counters.hpp"
#include "server/host/room/transport.hpp"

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
    /// If set, a client may begin with TLS; `tls_only` sends the others to https.
    SSL_CTX* tls = nullptr;
    bool tls_only = false;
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
