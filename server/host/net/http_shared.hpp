#pragma once

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/message.hpp>
#include <list>
#include <thread>

#include "protocol/tcp_stream.hpp"
#include "server/host/net/http_server.hpp"

namespace tickflock::host {

/// A TCP connection that has not joined a room. These are limited in number and in time.
class Visitor {
 public:
  explicit Visitor(HttpServer::Shared& server);
  Visitor(const Visitor&) = delete;
  Visitor& operator=(const Visitor&) = delete;
  virtual ~Visitor() { unlist(); }

  /// Closes the socket, which ends its pending operations and with them the object.
  virtual void close() = 0;
  /// Starts its time afresh.
  void relist();
  void unlist();

  Time since;
  /// Between two requests, where running out of time is no fault.
  bool idle = false;

 protected:
  HttpServer::Shared& server_;

 private:
  std::optional<std::list<Visitor*>::iterator> place_;
};

struct HttpServer::Shared {
  explicit Shared(Counters& shared_counters) : counters(shared_counters) {}

  void accept();
  void expire();
  void evict_oldest(Refusal why);
  /// Handshakes share this thread with the players' WebSockets, so they get only a part of its time.
  bool may_start_tls();

  Counters& counters;
  Options options{};
  std::list<Visitor*> oldest_first;
  std::atomic<std::size_t> websockets = 0;
  // After the above, because destroying it destroys the connections.
  boost::asio::io_context io{1};
  boost::asio::ip::tcp::acceptor acceptor{io};
  boost::asio::steady_timer timer{io};
  bool accepting = false;
  unsigned recent_tls_handshakes = 0;
  std::jthread thread;
};

void serve_http(HttpServer::Shared& server, boost::asio::ip::tcp::socket socket);
void serve_websocket(HttpServer::Shared& server, protocol::TcpStream stream,
                     const boost::beast::http::request<boost::beast::http::empty_body>& upgrade);

}  // namespace tickflock::host
