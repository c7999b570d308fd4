#include "protocol/secure/tcp_stream.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <optional>

namespace tickflock::protocol {

namespace asio = boost::asio;

struct TcpStream::Layers {
  asio::ip::tcp::socket socket;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> tls;
};

TcpStream::TcpStream(asio::ip::tcp::socket socket)
    : layers_(std::make_unique<Layers>(Layers{std::move(socket), std::nullopt})) {}
TcpStream::TcpStream(TcpStream&& other) noexcept = default;
TcpStream::~TcpStream() = default;

asio::ip::tcp::socket& TcpStream::socket() { return layers_->socket; }

void TcpStream::close() {
  boost::system::error_code ignored;
  static_cast<void>(socket().close(ignored));
}

SSL* TcpStream::use_tls(SSL_CTX& context) { return layers_->tls.emplace(socket(), SSL_new(&context)).native_handle(); }
SSL* TcpStream::ssl() { return layers_->tls ? layers_->tls->native_handle() : nullptr; }

void TcpStream::handshake_as_client(Done done) {
  layers_->tls.value().async_handshake(asio::ssl::stream_base::client, std::move(done));
}
void TcpStream::handshake_as_server(Done done) {
  layers_->tls.value().async_handshake(asio::ssl::stream_base::server, std::move(done));
}

void TcpStream::read(asio::mutable_buffer buffer, Moved done) {
  if (layers_->tls) {
    layers_->tls->async_read_some(buffer, std::move(done));
  } else {
    socket().async_read_some(buffer, std::move(done));
  }
}

void TcpStream::write(const Pieces& pieces, Moved done) {
  if (layers_->tls) {
    layers_->tls->async_write_some(pieces, std::move(done));
  } else {
    socket().async_write_some(pieces, std::move(done));
  }
}

void TcpStream::shut_down(Done done) {
  const auto finish = [this, done = std::move(done)](const boost::system::error_code& /*error*/ = {}) {
    close();
    done({});
  };
  if (layers_->tls) {
    SSL_set_shutdown(ssl(), SSL_get_shutdown(ssl()) | SSL_RECEIVED_SHUTDOWN);
    layers_->tls->async_shutdown(finish);
  } else {
    asio::post(get_executor(), finish);
  }
}

}  // namespace tickflock::protocol
