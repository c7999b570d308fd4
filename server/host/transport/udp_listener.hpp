#pragma once

#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "server/host/transport/gate.hpp"

namespace tickflock::host {

/// The thread that reads the UDP socket. It decrypts nothing: it only sorts datagrams to mailboxes and the gate.
class UdpListener {
 public:
  /// Given a stranger's datagram that is not DTLS, returns the answer, if it deserves one.
  using Answer = std::function<std::vector<std::uint8_t>(Bytes question)>;

  UdpListener(UdpSocket& socket, UdpDirectory& directory, CurrentIdentity identity, const GateLimits& limits,
              Counters& counters, Admit admit, Answer answer);

 private:
  void run(const std::stop_token& stop);
  void answer_stranger(const UdpSocket::Datagram& datagram, Time now);
  void sort(const UdpSocket::Datagram& datagram, const UdpDirectory::Entry* entry, Time now);

  UdpSocket& socket_;
  UdpDirectory& directory_;
  Counters& counters_;
  Answer answer_;
  std::vector<const UdpSocket::Datagram*> questions_;
  Time second_start_;
  unsigned unknown_senders_ = 0;
  Gate gate_;
  std::jthread thread_;
};

}  // namespace tickflock::host
