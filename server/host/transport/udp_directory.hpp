#pragma once

#include <cstring>
#include <memory>
#include <mutex>
#include <tickflock/random.hpp>
#include <unordered_map>

#include "protocol/base/secure_random.hpp"
#include "protocol/secure/tls.hpp"
#include "server/host/transport/mailbox.hpp"
#include "server/host/transport/udp_socket.hpp"

namespace tickflock::host {

/// Who gets the datagrams from each address. Only an address that has returned a cookie has an entry.
class UdpDirectory {
 public:
  /// An address can have both, when a client comes back from the port of a connection that is still open.
  struct Entry {
    std::shared_ptr<Mailbox> mailbox;
    bool handshaking = false;
  };

  /// Calls `visit(datagram, entry)` for each; the entry is null for a stranger.
  template <class Visit>
  void look_up(std::span<const UdpSocket::Datagram> datagrams, Visit&& visit) {
    const std::lock_guard lock(mutex_);
    for (const UdpSocket::Datagram& datagram : datagrams) {
      const auto found = entries_.find(datagram.path.remote);
      visit(datagram, found == entries_.end() ? nullptr : &found->second);
    }
  }

  template <class Change>
  void change(const UdpAddress& address, Change&& change) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[address];
    std::forward<Change>(change)(entry);
    if (!entry.mailbox && !entry.handshaking) entries_.erase(address);
  }

 private:
  /// Seeded, so that nobody can choose addresses that collide.
  struct Hash {
    std::uint64_t seed;
    std::size_t operator()(const UdpAddress& address) const {
      const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(address.ip);
      return detail::mix(detail::mix(detail::mix(seed ^ halves[0]) ^ halves[1]) ^ address.port);
    }
  };

  std::mutex mutex_;
  std::unordered_map<UdpAddress, Entry, Hash> entries_{0, Hash{protocol::secure_random()}};
};

}  // namespace tickflock::host
