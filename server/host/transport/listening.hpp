#pragma once

#include <array>
#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/socket_base.hpp>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace tickflock::host {

/// Opens a UDP socket or TCP acceptor. An empty address means all of them, IPv6 too if the host has it.
template <class Socket>
void bind_socket(Socket& socket, const std::string& address, std::uint16_t port, bool is_tcp) {
  namespace ip = boost::asio::ip;
  using Protocol = typename Socket::protocol_type;
  boost::system::error_code error;
  const auto attempt = [&](const ip::address& where) {
    const typename Protocol::endpoint endpoint(where, port);
    static_cast<void>(socket.close(error));
    return !(socket.open(endpoint.protocol(), error) ||
             (where.is_v6() && socket.set_option(ip::v6_only(false), error)) ||
             (is_tcp && socket.set_option(boost::asio::socket_base::reuse_address(true), error)) ||
             socket.bind(endpoint, error));
  };
  const bool bound = !address.empty()
                         ? attempt(ip::make_address(address))
                         : attempt(ip::address_v6::any()) ||
                               (error != boost::asio::error::address_in_use && attempt(ip::address_v4::any()));
  if (bound) return;
  throw std::runtime_error(std::string("cannot listen on ") + (is_tcp ? "TCP" : "UDP") + " port " +
                           std::to_string(port) + (address.empty() ? "" : " of " + address) + ": " + error.message());
}

/// Any address as IPv6.
inline std::array<std::uint8_t, 16> mapped(const boost::asio::ip::address& address) {
  namespace ip = boost::asio::ip;
  return (address.is_v4() ? ip::make_address_v6(ip::v4_mapped, address.to_v4()) : address.to_v6()).to_bytes();
}

/// An IPv4 address that came through an IPv6 socket, as plain IPv4.
inline boost::asio::ip::address unmapped(const boost::asio::ip::address& address) {
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
  return boost::asio::ip::make_address_v4(boost::asio::ip::v4_mapped, address.to_v6());
}

inline std::string address_text(const boost::asio::ip::address& address, std::uint16_t port) {
  const auto plain = unmapped(address);
  return (plain.is_v6() ? "[" + plain.to_string() + "]" : plain.to_string()) + ":" + std::to_string(port);
}

}  // namespace tickflock::host
