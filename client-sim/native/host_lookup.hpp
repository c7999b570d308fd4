#pragma once

#include <algorithm>
#include <boost/asio/ip/address.hpp>
#include <future>
#include <string>
#include <tickflock/basics.hpp>
#include <vector>

namespace tickflock::client {

/// A host's addresses. They are looked up again for later connections, since a server that restarts may have moved.
class HostLookup {
 public:
  using Addresses = std::vector<boost::asio::ip::address>;

  /// Waits for the first answer. Throws std::runtime_error if there is none.
  explicit HostLookup(std::string host);

  /// Starts a lookup on another thread, unless the host is a number or was looked up a moment ago.
  void refresh();
  /// Takes in the answer if it has come. True while it has not. A lookup that fails leaves the addresses as they were.
  [[nodiscard]] bool waiting();

  /// The address to try. It stays the same for as long as the host has it, since the session is on that server.
  [[nodiscard]] const boost::asio::ip::address& current() const { return addresses_.front(); }
  void try_next() { std::ranges::rotate(addresses_, addresses_.begin() + 1); }

 private:
  std::string host_;
  Addresses addresses_;
  Time asked_ = Clock::now();
  std::future<Addresses> answer_;
};

}  // namespace tickflock::client
