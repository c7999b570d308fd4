#include "server/host/transport/udp_socket.hpp"

#include <netinet/udp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <cstring>
#include <vector>

#include "protocol/wire/constants.hpp"
#include "server/host/transport/listening.hpp"

namespace tickflock::host {
namespace {

namespace asio = boost::asio;
using asio::ip::udp;
using Ip = std::array<std::uint8_t, 16>;

constexpr int wanted_buffer_bytes = 4 << 20;
constexpr std::size_t max_received_bytes = 1504;
/// The kernel takes at most 64 segments and 65,507 bytes at once.
constexpr std::size_t max_segments = 48;
constexpr std::size_t send_batch_bytes = std::size_t{128} * 1024;
constexpr int send_wait_ms = 2;

UdpAddress address_of(const udp::endpoint& endpoint) {
  const asio::ip::address address = endpoint.address();
  return {mapped(address), endpoint.port(),
          static_cast<std::uint16_t>(address.is_v6() ? address.to_v6().scope_id() : 0)};
}

udp::endpoint endpoint_of(const UdpAddress& address, bool is_v6) {
  const asio::ip::address_v6 ip(address.ip, address.scope);
  return {is_v6 ? ip : unmapped(ip), address.port};
}

struct alignas(cmsghdr) Control {
  std::array<char, CMSG_SPACE(sizeof(in6_pktinfo)) + CMSG_SPACE(sizeof(in_pktinfo))> bytes;
};

template <class T>
void add_control(msghdr& header, int level, int type, const T& value) {
  char* place = static_cast<char*>(header.msg_control) + header.msg_controllen;
  const cmsghdr entry{CMSG_LEN(sizeof value), level, type};
  std::memset(place, 0, CMSG_SPACE(sizeof value));
  std::memcpy(place, &entry, sizeof entry);
  std::memcpy(place + CMSG_LEN(0), &value, sizeof value);
  header.msg_controllen += CMSG_SPACE(sizeof value);
}

// IPv4's own note names an address to answer from even for a broadcast, so it counts before IPv6's, which has the
// address as it was written.
Ip local_address_of(msghdr& header) {
  Ip local{};
  for (cmsghdr* entry = CMSG_FIRSTHDR(&header); entry != nullptr; entry = CMSG_NXTHDR(&header, entry)) {
    if (entry->cmsg_level == IPPROTO_IP && entry->cmsg_type == IP_PKTINFO) {
      asio::ip::address_v4::bytes_type address{};
      std::memcpy(address.data(), CMSG_DATA(entry) + offsetof(in_pktinfo, ipi_spec_dst), address.size());
      return mapped(asio::ip::address_v4(address));
    }
    if (entry->cmsg_level == IPPROTO_IPV6 && entry->cmsg_type == IPV6_PKTINFO)
      std::memcpy(local.data(), CMSG_DATA(entry) + offsetof(in6_pktinfo, ipi6_addr), local.size());
  }
  return asio::ip::address_v6(local).is_multicast() ? Ip{} : local;
}

bool is_unsupported(int error) { return error == ENOSYS || error == EOPNOTSUPP; }

}  // namespace

std::string UdpAddress::to_string() const { return address_text(asio::ip::address_v6(ip), port); }

struct UdpSocket::Asio {
  asio::io_context io{1};
  udp::socket socket{io};
  bool waiting = false;
};

struct UdpSocket::Inbox {
  alignas(8) std::array<std::array<std::uint8_t, max_received_bytes>, batch_size> buffers;
  std::array<udp::endpoint, batch_size> senders;
  std::array<Control, batch_size> controls;
  std::array<iovec, batch_size> vectors;
  std::array<mmsghdr, batch_size> headers;
  std::array<Datagram, batch_size> datagrams;
};

/// One thread's datagrams on their way out. A run to one client is one message if the kernel can cut it up again.
class UdpSocket::SendBatch {
 public:
  void add(UdpSocket& socket, const UdpPath& path, Bytes datagram) {
    if (&socket != socket_ || count_ == batch_size || used_ + datagram.size() > bytes_.size()) flush();
    socket_ = &socket;
    std::memcpy(&bytes_[used_], datagram.data(), datagram.size());
    Run* last = count_ == 0 ? nullptr : &runs_[count_ - 1];
    // Every segment but the last must be the same size.
    if (last != nullptr && last->path == path && socket.mode() == Mode::segments && last->size % last->segment == 0 &&
        datagram.size() <= last->segment && last->size < last->segment * max_segments) {
      last->size += datagram.size();
    } else {
      runs_[count_++] = {path, used_, datagram.size(), datagram.size()};
    }
    used_ += datagram.size();
  }

  void flush() {
    for (std::size_t at = 0; at < count_; ++at) prepare(at, runs_[at]);
    bool may_wait = true;
    for (std::size_t next = 0; next < count_;) {
      if (socket_->mode() == Mode::plain) {
        send_plainly(next++);
      } else if (const int sent =
                     sendmmsg(socket_->descriptor_, &headers_[next], static_cast<unsigned>(count_ - next), 0);
                 sent > 0) {
        next += static_cast<std::size_t>(sent);
      } else if (!recover(errno, next, may_wait)) {
        ++next;
      }
    }
    count_ = used_ = 0;
  }

 private:
  struct Run {
    UdpPath path;
    std::size_t offset, size, segment;
  };

  void prepare(std::size_t at, const Run& run) {
    receivers_[at] = endpoint_of(run.path.remote, socket_->is_v6_);
    vectors_[at] = {&bytes_[run.offset], run.size};
    msghdr& header = headers_[at].msg_hdr;
    header = {
        receivers_[at].data(), static_cast<socklen_t>(receivers_[at].size()), &vectors_[at], 1, &controls_[at], 0, 0};
    if (run.size > run.segment) add_control(header, SOL_UDP, UDP_SEGMENT, static_cast<std::uint16_t>(run.segment));
    if (run.path.local == Ip{}) return;
    if (socket_->is_v6_) {
      add_control(header, IPPROTO_IPV6, IPV6_PKTINFO, in6_pktinfo{std::bit_cast<in6_addr>(run.path.local), 0});
    } else {
      in_pktinfo info{};
      std::memcpy(&info.ipi_spec_dst, &run.path.local[12], 4);
      add_control(header, IPPROTO_IP, IP_PKTINFO, info);
    }
  }

  /// True if the same run should be tried again. Otherwise it is lost, as a datagram may be.
  bool recover(int error, std::size_t at, bool& may_wait) {
    const Run& run = runs_[at];
    if (error == EINTR) return true;
    if (error == EAGAIN && may_wait) {
      pollfd writable{socket_->descriptor_, POLLOUT, 0};
      may_wait = poll(&writable, 1, send_wait_ms) == 1;
      return may_wait;
    }
    if (run.size > run.segment && error != EAGAIN && error != ENOSYS) {
      // EIO is a device that cannot do it. Other errors, such as a small MTU, may be this one path's.
      if (error == EIO || is_unsupported(error)) socket_->mode_ = Mode::batches;
      send_plainly(at);
      return false;
    }
    if (is_unsupported(error)) socket_->mode_ = Mode::plain;
    return is_unsupported(error);
  }

  void send_plainly(std::size_t at) {
    const Run& run = runs_[at];
    for (std::size_t done = 0; done < run.size; done += run.segment) {
      const std::size_t size = std::min(run.segment, run.size - done);
      prepare(at, {run.path, run.offset + done, size, size});
      sendmsg(socket_->descriptor_, &headers_[at].msg_hdr, 0);
    }
  }

  UdpSocket* socket_ = nullptr;
  std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(send_batch_bytes);
  std::size_t count_ = 0, used_ = 0;
  std::array<Run, batch_size> runs_{};
  std::array<udp::endpoint, batch_size> receivers_;
  std::array<Control, batch_size> controls_{};
  std::array<iovec, batch_size> vectors_{};
  std::array<mmsghdr, batch_size> headers_{};
};

UdpSocket::UdpSocket(const std::string& address, std::uint16_t port, Mode mode)
    : asio_(std::make_unique<Asio>()), inbox_(std::make_unique<Inbox>()), mode_(mode) {
  udp::socket& socket = asio_->socket;
  bind_socket(socket, address, port, false);
  socket.non_blocking(true);
  descriptor_ = socket.native_handle();
  is_v6_ = socket.local_endpoint().address().is_v6();

  const auto set = [&](int level, int option, int value) {
    return setsockopt(descriptor_, level, option, &value, sizeof value) == 0;
  };
  if (!set(SOL_SOCKET, SO_RCVBUFFORCE, wanted_buffer_bytes)) set(SOL_SOCKET, SO_RCVBUF, wanted_buffer_bytes);
  if (!set(SOL_SOCKET, SO_SNDBUFFORCE, wanted_buffer_bytes)) set(SOL_SOCKET, SO_SNDBUF, wanted_buffer_bytes);
  if (socket.local_endpoint().address().is_unspecified()) {
    set(IPPROTO_IP, IP_PKTINFO, 1);
    if (is_v6_) set(IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
  }
  // An old kernel would ignore the segment size in a message, and send one huge datagram.
  if (mode == Mode::segments && !set(SOL_UDP, UDP_SEGMENT, 0)) mode_ = Mode::batches;
}

UdpSocket::~UdpSocket() = default;

std::uint16_t UdpSocket::port() const { return asio_->socket.local_endpoint().port(); }

std::size_t UdpSocket::receive_buffer_bytes() const {
  asio::socket_base::receive_buffer_size size;
  asio_->socket.get_option(size);
  return static_cast<std::size_t>(size.value());
}

void UdpSocket::wait_readable(Duration timeout) {
  if (!std::exchange(asio_->waiting, true)) {
    asio_->socket.async_wait(udp::socket::wait_read,
                             [this](const boost::system::error_code&) { asio_->waiting = false; });
  }
  asio_->io.restart();
  asio_->io.run_one_for(timeout);
}

std::span<const UdpSocket::Datagram> UdpSocket::receive() {
  Inbox& in = *inbox_;
  for (std::size_t at = 0; at < batch_size; ++at) {
    in.vectors[at] = {in.buffers[at].data(), max_received_bytes};
    in.headers[at].msg_hdr = {in.senders[at].data(),
                              static_cast<socklen_t>(in.senders[at].capacity()),
                              &in.vectors[at],
                              1,
                              &in.controls[at],
                              sizeof(Control),
                              0};
  }
  const std::size_t received = mode() == Mode::plain ? receive_plain() : receive_batch();
  for (std::size_t at = 0; at < received; ++at) {
    msghdr& header = in.headers[at].msg_hdr;
    const std::size_t size = (header.msg_flags & MSG_TRUNC) != 0 ? 0 : in.headers[at].msg_len;
    in.datagrams[at] = {{address_of(in.senders[at]), local_address_of(header)}, Bytes(in.buffers[at]).first(size)};
  }
  return std::span(in.datagrams).first(received);
}

std::size_t UdpSocket::receive_batch() {
  const int count = recvmmsg(descriptor_, inbox_->headers.data(), batch_size, MSG_DONTWAIT, nullptr);
  if (count < 0 && (is_unsupported(errno) || errno == EPERM)) mode_ = Mode::plain;
  return static_cast<std::size_t>(std::max(0, count));
}

std::size_t UdpSocket::receive_plain() {
  std::size_t count = 0;
  for (; count < batch_size; ++count) {
    mmsghdr& header = inbox_->headers[count];
    const ssize_t size = recvmsg(descriptor_, &header.msg_hdr, MSG_DONTWAIT);
    if (size < 0) break;
    header.msg_len = static_cast<unsigned>(size);
  }
  return count;
}

UdpSocket::SendBatch& UdpSocket::send_batch() {
  thread_local const auto own = std::make_unique<SendBatch>();
  return *own;
}

void UdpSocket::send(const UdpPath& path, Bytes datagram) {
  if (!datagram.empty()) send_batch().add(*this, path, datagram);
}

void UdpSocket::flush() { send_batch().flush(); }

}  // namespace tickflock::host
