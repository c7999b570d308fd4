#include <netinet/tcp.h>

#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_static_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "protocol/constants.hpp"
#include "server/host/net/http_shared.hpp"
#include "server/host/net/listening.hpp"
#include "server/host/net/mailbox.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
using boost::system::error_code;

/// Beyond this, packets are dropped as a network would drop them, and the client is sent newer state in their place.
constexpr std::size_t max_queued_packets = 256;
/// Keeps stale state from piling up in the kernel too.
constexpr int max_unsent_kernel_bytes = 32 * 1024;
constexpr auto full_mailbox_pause = 10ms;
constexpr auto last_words_time = 1s;

/// The part of a WebSocket that lives on the HTTP thread.
class WebSocket final : public Visitor, public std::enable_shared_from_this<WebSocket> {
 public:
  WebSocket(HttpServer::Shared& server, protocol::TcpStream stream)
      : Visitor(server), stream_(std::move(stream)), timer_(server.io) {
    ++server.websockets;
  }
  ~WebSocket() override { --server_.websockets; }

  void start(const boost::beast::http::request<boost::beast::http::empty_body>& upgrade) {
    auto& socket = stream_.next_layer().socket();
    error_code ignored;
    const auto remote = socket.remote_endpoint(ignored);
    description =
        (stream_.next_layer().ssl() != nullptr ? "wss " : "ws ") + address_text(remote.address(), remote.port());
    setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &max_unsent_kernel_bytes,
               sizeof max_unsent_kernel_bytes);
    stream_.binary(true);
    stream_.read_message_max(protocol::max_packet_bytes);
    stream_.async_accept(upgrade, protocol::TcpStream::Done([self = shared_from_this()](const error_code& error) {
                           if (!error) self->read();
                         }));
  }

  void close() override {
    closed = true;
    timer_.cancel();
    stream_.next_layer().close();
  }

  /// From the room's thread.
  void send(Bytes packet) {
    const std::lock_guard lock(mutex_);
    if (queued_.ends.size() >= max_queued_packets) return;
    queued_.bytes.insert(queued_.bytes.end(), packet.begin(), packet.end());
    queued_.ends.push_back(queued_.bytes.size());
    if (!std::exchange(writing_, true)) asio::post(server_.io, [self = shared_from_this()] { self->write(); });
  }

  /// From the room's thread. Closes once the last packets are out.
  static void finish(std::shared_ptr<WebSocket> socket) {
    asio::io_context& io = socket->server_.io;
    asio::post(io, [self = std::move(socket)] {
      self->finishing_ = true;
      self->timer_.expires_after(self->closed ? 0s : last_words_time);
      self->timer_.async_wait([self](const error_code&) { self->close(); });
    });
  }

  Mailbox mailbox;
  std::atomic<bool> closed = false;
  std::string description;

 private:
  struct Packets {
    std::vector<std::uint8_t> bytes;
    std::vector<std::size_t> ends;
  };

  void read() {
    buffer_.clear();
    stream_.async_read(buffer_,
                       protocol::TcpStream::Moved([self = shared_from_this()](const error_code& error, std::size_t) {
                         if (error == boost::beast::websocket::error::message_too_big)
                           self->server_.counters.count(Refusal::message_size);
                         if (error) {
                           self->close();
                         } else {
                           self->deliver();
                         }
                       }));
  }

  void deliver();

  void write() {
    if (next_ == sending_.ends.size()) {
      const std::lock_guard lock(mutex_);
      sending_.bytes.clear();
      sending_.ends.clear();
      std::swap(sending_, queued_);
      next_ = 0;
      writing_ = !sending_.ends.empty();
      if (!writing_) return;
    }
    const std::size_t begin = next_ == 0 ? 0 : sending_.ends[next_ - 1];
    const std::size_t end = sending_.ends[next_++];
    stream_.async_write(asio::const_buffer(&sending_.bytes[begin], end - begin),
                        protocol::TcpStream::Moved([self = shared_from_this()](const error_code& error, std::size_t) {
                          if (!error) self->write();
                        }));
  }

  boost::beast::websocket::stream<protocol::TcpStream, false> stream_;
  asio::steady_timer timer_;
  alignas(8) std::array<std::uint8_t, protocol::max_packet_bytes + 1> storage_{};
  boost::beast::flat_static_buffer_base buffer_{storage_.data(), storage_.size()};
  bool admitted_ = false, finishing_ = false;
  Packets sending_;
  std::size_t next_ = 0;

  std::mutex mutex_;
  Packets queued_;
  bool writing_ = false;
};

/// The part that a room owns.
class WebSocketTransport final : public Transport {
 public:
  explicit WebSocketTransport(std::shared_ptr<WebSocket> socket) : socket_(std::move(socket)) {}
  ~WebSocketTransport() override { WebSocket::finish(std::move(socket_)); }

  std::optional<Packet> receive() override { return socket_->mailbox.take(); }
  void send(Bytes packet) override { socket_->send(packet); }
  [[nodiscard]] bool closed() const override { return socket_->closed; }
  [[nodiscard]] std::string describe() const override { return socket_->description; }

 private:
  std::shared_ptr<WebSocket> socket_;
};

void WebSocket::deliver() {
  const Bytes packet(static_cast<const std::uint8_t*>(buffer_.data().data()), buffer_.size());
  if (!std::exchange(admitted_, true)) {
    unlist();
    server_.options.admit(std::make_unique<WebSocketTransport>(shared_from_this()), packet);
  } else if (!finishing_ && !mailbox.put(packet, Clock::now())) {
    // Not reading makes TCP slow the client down.
    server_.counters.count(Refusal::inbox_full);
    timer_.expires_after(full_mailbox_pause);
    timer_.async_wait([self = shared_from_this()](const error_code&) { self->deliver(); });
    return;
  }
  read();
}

}  // namespace

void serve_websocket(HttpServer::Shared& server, protocol::TcpStream stream,
                     const boost::beast::http::request<boost::beast::http::empty_body>& upgrade) {
  std::make_shared<WebSocket>(server, std::move(stream))->start(upgrade);
}

}  // namespace tickflock::host
