#pragma once

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/message.hpp>
#include <list>
#include <thread>

#include "protocol/secure/tcp_stream.hpp"
#include "server/host/transport/http_server.hpp"

namespace tickflock::host {

class Visitor;
/// Oldest first.
using Visitors = std::list<Visitor*>;

/// A TCP connection. While it is in no room it is on one of the server's lists, which limit them in number and in time.
class Visitor {
 public:
  /// It begins on the list of busy ones.
  Visitor(HttpServer::Shared& server, AddressLimit::Claim claim);
  Visitor(const Visitor&) = delete;
  Visitor& operator=(const Visitor&) = delete;
  virtual ~Visitor() { unlist(); }

  /// Closes the socket, which ends its pending operations and with them the object.
  virtual void close() = 0;
  /// Starts its time afresh.
  void list_in(Visitors& list);
  void unlist();
  /// Closes it, and gives up its places at once.
  void evict();
  [[nodiscard]] bool counts_against(const std::string& key) const { return AddressLimit::is_for(claim_, key); }

  Time since;

 protected:
  HttpServer::Shared& server_;
  AddressLimit::Claim claim_;

 private:
  Visitors* list_ = nullptr;
  Visitors::iterator place_;
};

struct HttpServer::Shared {
  explicit Shared(Counters& shared_counters) : counters(shared_counters) {}

  void await_caller();
  /// False if it is no use trying again at once.
  bool accept();
  void expire();
  /// Closes one visitor; false if there is none.
  bool make_room(Refusal why);
  /// Nothing if the address is at its limit, and has no idle connection to give up.
  std::optional<AddressLimit::Claim> claim_for(const Ip& peer);
  /// Costly steps share this thread with the players' WebSockets, so each kind gets only a part of its time.
  bool may_take(unsigned& recent_steps);

  Counters& counters;
  Options options{};
  std::optional<AddressLimit> by_address;
  /// The idle ones are between two requests, or saying goodbye, so closing one is no fault.
  Visitors busy, idle;
  /// The WebSockets that are in a room.
  std::size_t players = 0;
  std::atomic<std::size_t> websockets = 0;
  // After the above, because destroying it destroys the connections.
  boost::asio::io_context io{1};
  boost::asio::ip::tcp::acceptor acceptor{io};
  /// The admin port's, for when the process has no other.
  boost::asio::ip::tcp::socket spare_file{io};
  boost::asio::steady_timer timer{io};
  bool awaiting = false;
  unsigned recent_tls_handshakes = 0, recent_costly_joins = 0;
  std::jthread thread;
};

using Upgrade = boost::beast::http::request<boost::beast::http::empty_body>;

void serve_http(HttpServer::Shared& server, boost::asio::ip::tcp::socket socket, const Ip& peer,
                AddressLimit::Claim claim);
/// `client` is the player's own address, which behind a proxy is not the socket's.
void serve_websocket(HttpServer::Shared& server, protocol::TcpStream stream, const Upgrade& upgrade, const Ip& client,
                     AddressLimit::Claim claim);

}  // namespace tickflock::host
