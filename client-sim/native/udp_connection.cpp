#include <array>
#include <boost/asio/ip/udp.hpp>

#include "client-sim/native/destination.hpp"
#include "protocol/secure/dtls.hpp"
#include "protocol/secure/unknown_sender.hpp"

namespace tickflock::client {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

/// Room for a tick's burst at the largest budget.
constexpr int receive_buffer_bytes = 1 << 20;
/// A server that has just said goodbye no longer knows the client either, and that goodbye may be a little behind.
constexpr auto wait_for_goodbye = std::chrono::milliseconds(150);

class UdpSocket : public std::enable_shared_from_this<UdpSocket> {
 public:
  UdpSocket(std::shared_ptr<Destination> destination, Connection::Receive receive)
      : destination_(std::move(destination)),
        receive_(std::move(receive)),
        socket_(destination_->io),
        impairment_(*destination_),
        dtls_(*destination_->ssl, protocol::Dtls::Side::client, [this](Bytes datagram) {
          if (const auto answer = protocol::unknown_sender_for(datagram))
            expected_[sent_++ % expected_.size()] = *answer;
          if (!impairment_.hold_outgoing(datagram, now_)) transmit(datagram);
        }) {}

  void start() {
    const asio::ip::udp::endpoint server(address_, port_);
    error_code error;
    if (socket_.open(server.protocol(), error) || socket_.non_blocking(true, error) || socket_.connect(server, error)) {
      fail(error);
      return;
    }
    static_cast<void>(socket_.set_option(asio::socket_base::receive_buffer_size(receive_buffer_bytes), error));
    destination_->prepare(dtls_.ssl());
    now_ = Clock::now();
    dtls_.next_packet();  // sends the ClientHello
    read();
  }

  void stop() {
    destination_->note_ended(address_, port_, status_.open);
    receive_ = nullptr;
    dtls_.close();
    error_code ignored;
    static_cast<void>(socket_.close(ignored));
  }

  const Connection::Status& update(Time now) {
    now_ = now;
    impairment_.release(
        now, [this](Bytes datagram) { transmit(datagram); },
        [this](Bytes datagram, Time arrival) { decrypt(datagram, arrival); });
    dtls_.on_timer();
    if (dtls_.closed() && !status_.failure) status_.failure = Goodbye{Reason::unreachable, dtls_.error(), true};
    if (unknown_since_ && now - *unknown_since_ >= wait_for_goodbye && !status_.failure)
      status_.failure = Goodbye{Reason::unreachable, "the server no longer knows this connection", true};
    return status_;
  }

  void send(Bytes packet, Time now) {
    now_ = now;
    dtls_.send(packet);
  }

 private:
  void fail(const error_code& error) {
    if (status_.failure) return;
    status_.failure =
        Goodbye{Reason::unreachable,
                error == asio::error::connection_refused ? "nothing is listening there" : error.message(), true};
  }

  void transmit(Bytes datagram) {
    error_code error;
    socket_.send(asio::buffer(datagram.data(), datagram.size()), 0, error);
    if (error == asio::error::connection_refused && !status_.open) fail(error);
  }

  void read() {
    socket_.async_receive(asio::buffer(buffer_),
                          [self = shared_from_this()](const error_code& error, std::size_t size) {
                            if (self->receive_) self->on_datagram(error, Bytes(self->buffer_).first(size));
                          });
  }

  // A refusal is reported ahead of datagrams that came before it, among them perhaps the server's goodbye.
  void on_datagram(const error_code& error, Bytes datagram) {
    now_ = Clock::now();
    if (!error && !impairment_.hold_incoming(datagram, now_)) decrypt(datagram, now_);
    error_code ignored;
    if (error && socket_.available(ignored) == 0) {
      fail(error);
    } else {
      read();
    }
  }

  [[nodiscard]] bool says_we_are_unknown(Bytes datagram) const {
    const auto sent = std::span(expected_).first(std::min(sent_, expected_.size()));
    return datagram.size() == sizeof(protocol::UnknownSender) &&
           std::ranges::any_of(
               sent, [&](const protocol::UnknownSender& answer) { return std::ranges::equal(answer, datagram); });
  }

  void decrypt(Bytes datagram, Time arrival) {
    if (!unknown_since_ && says_we_are_unknown(datagram)) unknown_since_ = arrival;
    dtls_.feed(datagram);
    while (const auto packet = dtls_.next_packet()) {
      if (status_.open) receive_(*packet, arrival);
    }
    if (dtls_.established() && !status_.open && !status_.failure) destination_->judge(dtls_.ssl(), status_);
  }

  std::shared_ptr<Destination> destination_;
  asio::ip::address address_ = destination_->address();
  std::uint16_t port_ = destination_->url.ports.current();
  Connection::Receive receive_;
  asio::ip::udp::socket socket_;
  Impairment impairment_;
  Time now_;
  /// What a server that does not know this connection would answer to each of the last datagrams.
  std::array<protocol::UnknownSender, 64> expected_{};
  std::size_t sent_ = 0;
  std::optional<Time> unknown_since_;
  protocol::Dtls dtls_;
  Connection::Status status_;
  std::array<std::uint8_t, 1500> buffer_{};
};

}  // namespace

std::unique_ptr<Connection> dial_udp(const std::shared_ptr<Destination>& destination, Connection::Receive receive) {
  return std::make_unique<SocketConnection<UdpSocket>>(destination, std::move(receive));
}

}  // namespace tickflock::client
