#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/host/room/counters.hpp"
#include "server/host/room/join_assembler.hpp"
#include "server/host/transport/dtls_transport.hpp"
#include "server/host/transport/identity.hpp"
#include "server/host/transport/limits.hpp"

namespace tickflock::host {

/// Hands on a connection with its first packet.
using Admit = std::function<void(std::unique_ptr<Transport>, Bytes first_packet)>;

/// Runs DTLS handshakes on a thread of its own, so that a flood of them holds up neither ticks nor players' packets.
class Gate {
 public:
  Gate(CurrentIdentity identity, UdpSocket& socket, UdpDirectory& directory, const GateLimits& limits,
       Counters& counters, Admit admit);

  /// From any thread. Drops the datagram if too many are waiting.
  void post(const UdpSocket::Datagram& datagram, bool from_stranger);

 private:
  struct Queued {
    UdpPath path;
    std::vector<std::uint8_t> bytes;
  };
  struct Handshake {
    std::unique_ptr<DtlsTransport> transport;
    Time started;
    AddressLimit::Claim claim;
    JoinAssembler join;
  };
  using Handshakes = std::list<Handshake>;

  void run(const std::stop_token& stop);
  void receive(const Queued& datagram, Time now);
  void make_greeter();
  void greet(const Queued& datagram, Time now);
  void advance(Handshakes::iterator handshake);
  void abandon(Handshakes::iterator handshake, Refusal why);
  void run_timers(Time now);
  [[nodiscard]] protocol::Digest cookie(unsigned periods_ago) const;

  CurrentIdentity current_identity_;
  UdpSocket& socket_;
  UdpDirectory& directory_;
  GateLimits limits_;
  Counters& counters_;
  Admit admit_;
  AddressLimit by_address_;

  protocol::Digest cookie_secret_{};
  /// The sender of the datagram in hand, which a cookie is made for.
  UdpAddress sender_;
  /// Answers strangers, keeping nothing, until one returns a cookie and takes it over.
  std::unique_ptr<DtlsTransport> greeter_;
  std::shared_ptr<const Identity> greeters_identity_;
  Handshakes oldest_first_;
  std::map<UdpAddress, Handshakes::iterator> handshakes_;

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::vector<Queued> queue_;
  std::jthread thread_;
};

}  // namespace tickflock::host
