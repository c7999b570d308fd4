#pragma once

#include <memory>

#include "protocol/secure/dtls.hpp"
#include "server/host/room/transport.hpp"
#include "server/host/transport/proxies.hpp"
#include "server/host/transport/udp_directory.hpp"

namespace tickflock::host {

/// A native client's connection. The gate owns it during the handshake, and its room afterwards, so each room
/// encrypts and sends on its own threads.
class DtlsTransport final : public Transport {
 public:
  DtlsTransport(SSL_CTX& context, UdpSocket& socket, UdpDirectory& directory)
      : directory_(directory),
        socket_(socket),
        dtls_(context, protocol::Dtls::Side::server, [this](Bytes datagram) { socket_.send(path, datagram); }) {}

  ~DtlsTransport() override {
    if (!mailbox_) return;
    directory_.change(path.remote, [&](UdpDirectory::Entry& entry) {
      if (entry.mailbox == mailbox_) entry.mailbox.reset();
    });
  }

  /// From now on the datagrams from its address come to receive().
  void open_mailbox() {
    mailbox_ = std::make_shared<Mailbox>();
    directory_.change(path.remote, [&](UdpDirectory::Entry& entry) { entry = {mailbox_, false}; });
  }

  std::optional<Packet> receive() override {
    while (true) {
      if (const auto packet = decrypting_ ? dtls_.next_packet() : std::nullopt) return Packet{*packet, arrival_};
      const auto datagram = mailbox_->take();
      decrypting_ = datagram.has_value();
      if (!datagram) return std::nullopt;
      dtls_.feed(datagram->bytes);
      arrival_ = datagram->arrival;
    }
  }

  void send(Bytes packet) override { dtls_.send(packet); }
  [[nodiscard]] bool closed() const override { return dtls_.closed(); }
  [[nodiscard]] const std::atomic<bool>* doorbell() const override { return &mailbox_->waiting(); }
  [[nodiscard]] bool likes_equal_packets() const override { return socket_.mode() == UdpSocket::Mode::segments; }
  [[nodiscard]] std::string describe() const override { return "udp " + path.remote.to_string(); }
  [[nodiscard]] std::string limit_key() const override { return host::limit_key(path.remote.ip); }

  [[nodiscard]] protocol::Dtls& dtls() { return dtls_; }

  UdpPath path;

 private:
  UdpDirectory& directory_;
  UdpSocket& socket_;
  std::shared_ptr<Mailbox> mailbox_;
  protocol::Dtls dtls_;
  Time arrival_;
  bool decrypting_ = false;
};

}  // namespace tickflock::host
