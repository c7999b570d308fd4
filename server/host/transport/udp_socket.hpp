#pragma once

#include <array>
#include <atomic>
#include <compare>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <tickflock/basics.hpp>

namespace tickflock::host {

/// Where a datagram came from. IPv4 addresses are in their IPv6-mapped form.
struct UdpAddress {
  std::array<std::uint8_t, 16> ip{};
  std::uint16_t port = 0;
  std::uint16_t scope = 0;

  friend auto operator<=>(const UdpAddress&, const UdpAddress&) = default;
  [[nodiscard]] std::string to_string() const;
};

struct UdpPath {
  UdpAddress remote;
  /// The address that the client wrote to. A host with several must answer from that one. Zeros: any.
  std::array<std::uint8_t, 16> local{};

  friend bool operator==(const UdpPath&, const UdpPath&) = default;
};

/// A UDP socket that moves datagrams in batches. One thread receives; any may send.
class UdpSocket {
 public:
  /// Each falls back to the next when the kernel refuses it.
  enum class Mode : std::uint8_t { segments, batches, plain };

  struct Datagram {
    UdpPath path;
    Bytes bytes;
  };

  static constexpr std::size_t batch_size = 64;

  /// Throws std::runtime_error.
  UdpSocket(const std::string& address, std::uint16_t port, Mode mode);
  ~UdpSocket();

  [[nodiscard]] std::uint16_t port() const;
  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] std::size_t receive_buffer_bytes() const;

  void wait_readable(Duration timeout);
  /// Those that are waiting, up to batch_size. Valid until the next call. One that was too long comes out empty.
  std::span<const Datagram> receive();

  /// Queues a datagram on this thread. It goes out when the batch fills or the thread calls flush().
  void send(const UdpPath& path, Bytes datagram);
  static void flush();

 private:
  struct Asio;
  struct Inbox;
  class SendBatch;

  static SendBatch& send_batch();
  std::size_t receive_batch();
  std::size_t receive_plain();

  std::unique_ptr<Asio> asio_;
  std::unique_ptr<Inbox> inbox_;
  int descriptor_;
  bool is_v6_;
  std::atomic<Mode> mode_;
};

}  // namespace tickflock::host
