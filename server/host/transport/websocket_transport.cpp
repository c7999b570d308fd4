#include <fmt/core.h>
#include <netinet/tcp.h>

#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_static_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "protocol/wire/constants.hpp"
#include "server/host/room/join_assembler.hpp"
#include "server/host/transport/http_shared.hpp"
#include "server/host/transport/listening.hpp"
#include "server/host/transport/mailbox.hpp"
#include "server/host/transport/open_files.hpp"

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
/// A client that has read its goodbye closes by itself. One that has not after this long is sent a Close frame,
constexpr auto goodbye_time = 250ms;
/// and has this long to answer it.
constexpr auto closing_time = 1s;

/// The part of a WebSocket that lives on the HTTP thread.
class WebSocket final : public Visitor, public std::enable_shared_from_this<WebSocket> {
 public:
  WebSocket(HttpServer::Shared& server, protocol::TcpStream stream, AddressLimit::Claim claim)
      : Visitor(server, std::move(claim)), stream_(std::move(stream)), timer_(server.io) {
    ++server.websockets;
  }
  ~WebSocket() override { --server_.websockets; }

  void start(const Upgrade& upgrade, const Ip& client) {
    auto& socket = stream_.next_layer().socket();
    error_code ignored;
    const auto remote = socket.remote_endpoint(ignored);
    description = stream_.next_layer().ssl() != nullptr ? "wss " : "ws ";
    if (client != mapped(remote.address()))
      description += unmapped(asio::ip::address_v6(client)).to_string() + " through ";
    description += address_text(remote.address(), remote.port());
    key = limit_key(client);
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
    asio::post(io, [self = std::move(socket)] { self->leave_room(); });
  }

  Mailbox mailbox;
  std::atomic<bool> closed = false;
  std::string description, key;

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
  void enter_room(Bytes first_packet);

  void leave_room() {
    finishing_ = true;
    server_.players -= std::exchange(in_room_, false) ? 1 : 0;
    if (closed) return;
    list_in(server_.idle);
    after(goodbye_time, &WebSocket::begin_closing);
  }

  void begin_closing() {
    after(closing_time, &WebSocket::close);
    closing_ = true;
    // Otherwise the goodbye is still on its way, and write() sends the frame after it.
    if (const std::lock_guard lock(mutex_); !writing_) send_close_frame();
  }

  void send_close_frame() {
    if (!stream_.is_open()) return;
    stream_.async_close(boost::beast::websocket::close_code::normal,
                        protocol::TcpStream::Done([self = shared_from_this()](const error_code&) { self->close(); }));
  }

  /// It cuts short the wait before it, whose step then runs at once.
  void after(Duration delay, void (WebSocket::*step)()) {
    timer_.expires_after(delay);
    timer_.async_wait([self = shared_from_this(), step](const error_code&) {
      if (!self->closed) ((*self).*step)();
    });
  }

  void write() {
    if (next_ == sending_.ends.size()) {
      const std::lock_guard lock(mutex_);
      sending_.bytes.clear();
      sending_.ends.clear();
      std::swap(sending_, queued_);
      next_ = 0;
      writing_ = !sending_.ends.empty();
      if (!writing_ && closing_) send_close_frame();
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
  JoinAssembler join_;
  bool joined_ = false, in_room_ = false, finishing_ = false, closing_ = false;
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
  [[nodiscard]] std::string limit_key() const override { return socket_->key; }

 private:
  std::shared_ptr<WebSocket> socket_;
};

void WebSocket::deliver() {
  const Bytes packet(static_cast<const std::uint8_t*>(buffer_.data().data()), buffer_.size());
  if (!joined_) {
    if (const auto first = join_.add(packet)) enter_room(*first);
  } else if (!finishing_ && !mailbox.put(packet, Clock::now())) {
    // Not reading makes TCP slow the client down.
    server_.counters.count(Refusal::inbox_full);
    after(full_mailbox_pause, &WebSocket::deliver);
    return;
  }
  read();
}

void WebSocket::enter_room(Bytes first_packet) {
  joined_ = true;
  auto transport = std::make_unique<WebSocketTransport>(shared_from_this());
  if (const std::size_t most = OpenFileShares::now().players; server_.players >= most) {
    server_.counters.count(Refusal::open_files);
    say_goodbye(
        *transport,
        {Reason::full,
         fmt::format("the server is full, at the {} WebSockets that its limit of open files allows", most), true});
  } else if (server_.options.joins_are_costly && !server_.may_take(server_.recent_costly_joins)) {
    say_goodbye(*transport, {Reason::full, "too many are joining at once", true});
  } else {
    unlist();
    claim_.reset();
    in_room_ = true;
    ++server_.players;
    server_.options.admit(std::move(transport), first_packet);
  }
}

}  // namespace

void serve_websocket(HttpServer::Shared& server, protocol::TcpStream stream, const Upgrade& upgrade, const Ip& client,
                     AddressLimit::Claim claim) {
  std::make_shared<WebSocket>(server, std::move(stream), std::move(claim))->start(upgrade, client);
}

}  // namespace tickflock::host
