#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/address.hpp>
#include <memory>
#include <optional>
#include <tickflock/network.hpp>
#include <vector>

#include "client-sim/native/host_lookup.hpp"
#include "client-sim/native/url.hpp"
#include "protocol/secure/tls.hpp"
#include "protocol/wire/simulated_link.hpp"

namespace tickflock::client {

/// What all connections to one endpoint share.
struct Destination {
  boost::asio::io_context& io;
  Address url;
  EndpointOptions options;
  protocol::SslContext ssl;
  HostLookup host;
  Random link_seeds;

  [[nodiscard]] boost::asio::ip::address address() const { return host.current(); }
  /// A connection to that address and port has ended. If it never opened, the next one goes elsewhere.
  void note_ended(const boost::asio::ip::address& tried, std::uint16_t port, bool opened);
  /// Tells OpenSSL which name to ask for and to verify.
  void prepare(SSL* connection) const;
  /// Decides, after a handshake, whether the server is the one wanted. Null stands for no encryption.
  void judge(SSL* connection, Connection::Status& status) const;
};

/// The simulated link of one connection, if it has one.
class Impairment {
 public:
  explicit Impairment(Destination& destination)
      : conditions_(destination.options.link), up_(destination.link_seeds()), down_(destination.link_seeds()) {}

  /// Each returns false if the link is a perfect one, and the caller should pass the bytes on itself.
  bool hold_outgoing(Bytes bytes, Time now) { return hold(up_, bytes, now); }
  bool hold_incoming(Bytes bytes, Time now) { return hold(down_, bytes, now); }
  [[nodiscard]] bool holds_incoming() const { return !down_.idle(); }

  template <class Send, class Receive>
  void release(Time now, Send&& send, Receive&& receive) {
    down_.deliver_until(now, receive);
    up_.deliver_until(now, [&](Bytes bytes, Time) { send(bytes); });
  }

 private:
  bool hold(protocol::SimulatedLink& link, Bytes bytes, Time now) const {
    if (conditions_ == LinkConditions()) return false;
    link.push(bytes, now, conditions_);
    return true;
  }

  LinkConditions conditions_;
  protocol::SimulatedLink up_, down_;
};

/// Looks the host up, and then starts a socket. The socket's handlers share ownership of it, so it outlives this handle
/// until they have run.
template <class Socket>
class SocketConnection final : public Connection {
 public:
  SocketConnection(std::shared_ptr<Destination> destination, Receive receive)
      : destination_(std::move(destination)), receive_(std::move(receive)) {
    destination_->host.refresh();
  }
  ~SocketConnection() override {
    if (socket_) socket_->stop();
  }

  const Status& update(Time now) override {
    if (!socket_) {
      if (!dialled_) dialled_ = now;
      if (destination_->host.waiting() && now - *dialled_ < max_lookup_wait) return not_started_;
      socket_ = std::make_shared<Socket>(destination_, receive_);
      socket_->start();
    }
    return socket_->update(now);
  }

  void send(Bytes packet, Time now) override {
    if (socket_) socket_->send(packet, now);
  }

 private:
  /// After this the last known address is tried.
  static constexpr auto max_lookup_wait = std::chrono::seconds(1);

  std::shared_ptr<Destination> destination_;
  Receive receive_;
  std::optional<Time> dialled_;
  Status not_started_;
  std::shared_ptr<Socket> socket_;
};

std::unique_ptr<Connection> dial_udp(const std::shared_ptr<Destination>& destination, Connection::Receive receive);
std::unique_ptr<Connection> dial_websocket(const std::shared_ptr<Destination>& destination,
                                           Connection::Receive receive);

}  // namespace tickflock::client
