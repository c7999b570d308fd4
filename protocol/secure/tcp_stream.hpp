#pragma once

#include <openssl/ssl.h>

#include <array>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/role.hpp>
#include <functional>
#include <memory>
#include <span>
#include <utility>

namespace tickflock::protocol {

/// A TCP socket with or without TLS, as one stream for Beast.
///
/// Its operations are compiled once, behind std::function. Beast's code is then made for one stream type and none of
/// Asio's for each handler, which keeps its files to a fraction of their usual compile time.
class TcpStream {
 public:
  using executor_type = boost::asio::ip::tcp::socket::executor_type;
  using Done = std::function<void(const boost::system::error_code&)>;
  using Moved = std::function<void(const boost::system::error_code&, std::size_t)>;

  explicit TcpStream(boost::asio::ip::tcp::socket socket);
  TcpStream(TcpStream&& other) noexcept;
  ~TcpStream();

  [[nodiscard]] boost::asio::ip::tcp::socket& socket();
  [[nodiscard]] executor_type get_executor() { return socket().get_executor(); }
  void close();
  /// Closes it too, but first ends TLS properly, without waiting for the other end to do so.
  void shut_down(Done done);

  SSL* use_tls(SSL_CTX& context);
  /// Null without TLS.
  [[nodiscard]] SSL* ssl();
  void handshake_as_client(Done done);
  void handshake_as_server(Done done);

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    boost::asio::mutable_buffer first;
    for (auto at = boost::asio::buffer_sequence_begin(buffers);
         at != boost::asio::buffer_sequence_end(buffers) && first.size() == 0; ++at)
      first = *at;
    read(first, erase(std::forward<Handler>(handler)));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    Pieces pieces;
    std::size_t count = 0;
    for (auto at = boost::asio::buffer_sequence_begin(buffers);
         at != boost::asio::buffer_sequence_end(buffers) && count < pieces.size(); ++at) {
      if (boost::asio::const_buffer(*at).size() != 0) pieces[count++] = *at;
    }
    write(pieces, erase(std::forward<Handler>(handler)));
  }

  /// Beast calls these two to end a WebSocket.
  friend void beast_close_socket(TcpStream& stream) { stream.close(); }
  template <class Handler>
  friend void async_teardown(boost::beast::role_type /*role*/, TcpStream& stream, Handler&& handler) {
    stream.shut_down([shared = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
                         const boost::system::error_code& error) { std::move (*shared)(error); });
  }

 private:
  using Pieces = std::array<boost::asio::const_buffer, 16>;
  struct Layers;

  template <class Handler>
  static Moved erase(Handler&& handler) {
    return [shared = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
               const boost::system::error_code& error, std::size_t size) { std::move (*shared)(error, size); };
  }

  void read(boost::asio::mutable_buffer buffer, Moved done);
  void write(const Pieces& pieces, Moved done);

  std::unique_ptr<Layers> layers_;
};

}  // namespace tickflock::protocol
