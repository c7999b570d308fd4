#pragma once

#include <memory>
#include <tickflock/server.hpp>

#include "server/host/admin/routes.hpp"
#include "server/host/program/config.hpp"
#include "server/host/program/credentials.hpp"
#include "server/host/program/front_desk.hpp"
#include "server/host/scheduler/job_pool.hpp"
#include "server/host/scheduler/rooms.hpp"
#include "server/host/transport/http_server.hpp"
#include "server/host/transport/udp_listener.hpp"

namespace tickflock::host {

/// A running server: its sockets, threads and rooms, wired together. Destroying it stops it.
class Service {
 public:
  /// Throws UsageError for a bad file, and std::runtime_error for a port in use or an unfit save.
  Service(detail::Program program, Config config);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  // The steps of stopping, in order. The last alone is enough.

  /// Takes no new players, and saves every room while play goes on.
  void drain();
  /// Closes the rooms and waits until their last saves are written. It waits only a while for a room that is busy.
  void save();
  /// Tears the rooms down, closes the ports and ends the recording. Returns why a room is not saved, if one is not.
  std::optional<std::string> stop();

  [[nodiscard]] std::uint16_t port() const { return udp_->port(); }
  [[nodiscard]] std::uint16_t admin_port() const { return admin_server_->port(); }
  [[nodiscard]] std::string fingerprint() const { return credentials_.identity()->fingerprint(); }
  [[nodiscard]] Credentials& credentials() { return credentials_; }
  [[nodiscard]] const admin::Health& health() const { return *health_; }
  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] Rooms& rooms() const { return *rooms_; }
  [[nodiscard]] const Counters& counters() const { return counters_; }
  [[nodiscard]] const UdpSocket& udp() const { return *udp_; }

 private:
  void listen();
  void open_storage();
  void open_rooms();
  void start_serving();
  [[nodiscard]] std::optional<std::string> flush_saves();
  /// Only if the server needs tokens.
  [[nodiscard]] Grant check_token(std::string_view token) const;
  void admit(std::unique_ptr<Transport> transport, Bytes first_packet);
  std::unique_ptr<Room> open_room(const std::string& name, const RoomPlan& plan);
  std::unique_ptr<Deck> play_room(const std::string& name, const RoomPlan& plan);

  // Connections refer to those above them, and live in those below.
  detail::Program program_;
  Config config_;
  Counters counters_;
  Credentials credentials_;
  JobPool jobs_;
  /// Null with one thread for each room.
  std::unique_ptr<Crew> crew_;
  std::optional<storage::DiskWatch> disk_;
  std::unique_ptr<storage::Saver> saver_;
  std::unique_ptr<storage::Recorder> recorder_;
  BookmarkBudget bookmark_budget_;
  std::unique_ptr<UdpSocket> udp_;
  UdpDirectory udp_directory_;
  std::unique_ptr<HttpServer> web_server_, admin_server_;
  std::unique_ptr<Rooms> rooms_;
  std::unique_ptr<admin::Health> health_;
  std::unique_ptr<FrontDesk> front_desk_;
  std::unique_ptr<admin::Routes> admin_routes_;
  std::unique_ptr<UdpListener> listener_;
  bool saved_ = false, stopped_ = false;
};

}  // namespace tickflock::host
