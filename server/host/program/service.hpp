#pragma once

#include <memory>
#include <tickflock/server.hpp>

#include "server/admin/routes.hpp"
#include "server/host/net/http_server.hpp"
#include "server/host/net/identity.hpp"
#include "server/host/net/rooms.hpp"
#include "server/host/net/udp_listener.hpp"
#include "server/host/program/config.hpp"
#include "server/host/program/lobby.hpp"

namespace tickflock::host {

/// A running server: its sockets, threads and rooms, wired together. Destroying it stops it.
class Service {
 public:
  /// Throws cli::UsageError for a bad file, and std::runtime_error for a port in use or an unfit save.
  Service(detail::Program program, Config config);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  /// Closes the rooms. Throws if one of them could not be saved.
  void stop();

  [[nodiscard]] std::uint16_t port() const { return udp_->port(); }
  [[nodiscard]] std::uint16_t admin_port() const { return admin_server_->port(); }
  [[nodiscard]] std::string fingerprint() const { return identity_->fingerprint(); }
  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] Rooms& rooms() const { return *rooms_; }
  [[nodiscard]] const Counters& counters() const { return counters_; }
  [[nodiscard]] const UdpSocket& udp() const { return *udp_; }

 private:
  void listen();
  void close_rooms();
  void load_identity();
  void admit(std::unique_ptr<Transport> transport, Bytes first_packet);
  std::unique_ptr<Room> open_room(const std::string& name);

  // Connections refer to those above them, and live in those below.
  detail::Program program_;
  Config config_;
  Counters counters_;
  CheckToken check_token_;
  std::unique_ptr<storage::Saver> saver_;
  std::unique_ptr<storage::Recorder> recorder_;
  std::unique_ptr<Identity> identity_;
  std::unique_ptr<UdpSocket> udp_;
  Routes routes_;
  std::unique_ptr<HttpServer> web_server_, admin_server_;
  std::unique_ptr<Rooms> rooms_;
  std::unique_ptr<Lobby> lobby_;
  std::unique_ptr<admin::Routes> admin_routes_;
  std::unique_ptr<UdpListener> listener_;
};

}  // namespace tickflock::host
