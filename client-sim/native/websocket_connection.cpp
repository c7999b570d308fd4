#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/beast/core/flat_static_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>

#include "client-sim/native/destination.hpp"
#include "protocol/secure/tcp_stream.hpp"
#include "protocol/wire/constants.hpp"

namespace tickflock::client {
namespace {

namespace asio = boost::asio;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;

/// Packets beyond this are dropped, as a network would drop them.
constexpr std::size_t max_queued_packets = 128;

class WebSocket : public std::enable_shared_from_this<WebSocket> {
 public:
  WebSocket(std::shared_ptr<Destination> destination, Connection::Receive receive)
      : destination_(std::move(destination)),
        receive_(std::move(receive)),
        stream_(asio::ip::tcp::socket(destination_->io)),
        impairment_(*destination_) {}

  void start() {
    stream_.binary(true);
    stream_.read_message_max(protocol::max_packet_bytes);
    tcp().socket().async_connect({address_, port_}, then(&WebSocket::secure));
  }

  void stop() {
    destination_->note_ended(address_, port_, status_.open);
    receive_ = nullptr;
    // The Close frame is written at once, if the socket has room. Nobody may run the network long enough for an answer.
    if (status_.open && stream_.is_open())
      stream_.async_close(websocket::close_code::normal,
                          protocol::TcpStream::Done([self = shared_from_this()](const error_code&) {}));
    tcp().close();
  }

  const Connection::Status& update(Time now) {
    impairment_.release(now, [this](Bytes packet) { queue(packet); }, receive_);
    // The end of the connection must not overtake a goodbye that the simulated link still holds.
    return status_.open && impairment_.holds_incoming() ? verdict_ : status_;
  }

  void send(Bytes packet, Time now) {
    if (!impairment_.hold_outgoing(packet, now)) queue(packet);
  }

 private:
  protocol::TcpStream& tcp() { return stream_.next_layer(); }

  /// A handler that goes on with `next` if all is well.
  protocol::TcpStream::Done then(void (WebSocket::*next)()) {
    return [self = shared_from_this(), next](const error_code& error) {
      if (!self->receive_ || self->status_.failure) return;
      if (error) {
        self->status_.failure =
            Goodbye{Reason::unreachable,
                    error == asio::error::connection_refused ? "nothing is listening there" : error.message(), true};
      } else {
        ((*self).*next)();
      }
    };
  }

  void secure() {
    error_code ignored;
    static_cast<void>(tcp().socket().set_option(asio::ip::tcp::no_delay(true), ignored));
    if (!destination_->ssl) {
      upgrade();
      return;
    }
    destination_->prepare(tcp().use_tls(*destination_->ssl));
    tcp().handshake_as_client(then(&WebSocket::upgrade));
  }

  void upgrade() {
    destination_->judge(tcp().ssl(), verdict_);
    status_.failure = verdict_.failure;
    if (!status_.failure) stream_.async_handshake(authority_, destination_->url.socket_target, then(&WebSocket::open));
  }

  void open() {
    status_ = verdict_;
    read();
  }

  void read() {
    stream_.async_read(buffer_,
                       [done = then(&WebSocket::on_packet)](const error_code& error, std::size_t) { done(error); });
  }

  void on_packet() {
    const Bytes packet(static_cast<const std::uint8_t*>(buffer_.data().data()), buffer_.size());
    if (!impairment_.hold_incoming(packet, Clock::now())) receive_(packet, Clock::now());
    buffer_.clear();
    read();
  }

  void queue(Bytes packet) {
    if (!status_.open || outgoing_.size() >= max_queued_packets) return;
    outgoing_.emplace_back(packet.begin(), packet.end());
    if (outgoing_.size() == 1) write();
  }

  void write() {
    stream_.async_write(asio::buffer(outgoing_.front()),
                        [done = then(&WebSocket::on_written)](const error_code& error, std::size_t) {
                          if (!error)
                            done(error);  // the read reports a broken connection, after whatever the server last said
                        });
  }

  void on_written() {
    outgoing_.pop_front();
    if (!outgoing_.empty()) write();
  }

  std::shared_ptr<Destination> destination_;
  asio::ip::address address_ = destination_->address();
  std::uint16_t port_ = destination_->url.ports.current();
  std::string authority_ = destination_->url.authority();
  Connection::Receive receive_;
  websocket::stream<protocol::TcpStream, false> stream_;
  Impairment impairment_;
  Connection::Status status_, verdict_;
  alignas(8) std::array<std::uint8_t, protocol::max_packet_bytes + 1> storage_{};
  boost::beast::flat_static_buffer_base buffer_{storage_.data(), storage_.size()};
  std::deque<std::vector<std::uint8_t>> outgoing_;
};

}  // namespace

std::unique_ptr<Connection> dial_websocket(const std::shared_ptr<Destination>& destination,
                                           Connection::Receive receive) {
  return std::make_unique<SocketConnection<WebSocket>>(destination, std::move(receive));
}

}  // namespace tickflock::client
