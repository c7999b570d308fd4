#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <tickflock/connection.hpp>
#include <tickflock/link_conditions.hpp>

namespace tickflock {

struct EndpointOptions {
  /// The SHA-256 of the server's certificate, as the server prints it. Any other certificate is refused.
  std::string fingerprint;
  /// PEM file of the authorities that must vouch for the server's name. With neither, the link is encrypted but the
  /// server is not verified, unless `system_authorities` is set and one of those vouches for it.
  std::string ca_file;
  bool system_authorities = false;
  /// Sends a token even to a server that is not verified.
  bool insecure = false;

  /// A simulated bad link, for tests.
  LinkConditions link;
  std::uint64_t link_seed = 1;
};

/// The sockets of any number of clients, served on one thread. It must outlive them.
class Network {
 public:
  Network();
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  /// `udp://HOST[:PORT][/ROOM]`, `ws://...` or `wss://...`; a bare `HOST[:PORT]` is UDP. docs/clients.md has the rules.
  /// It waits while the host is looked up. Later connections look it up again, without waiting.
  /// Throws std::invalid_argument for a wrong URL or option, and std::runtime_error for an unknown host.
  [[nodiscard]] Endpoint endpoint(const std::string& url, const EndpointOptions& options = {}) &;

  /// Hands the clients what has arrived, without waiting.
  void poll();
  /// The same, as packets arrive, until then.
  void run_until(Time deadline);

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace tickflock
