#include "server/host/transport/udp_listener.hpp"

#include "protocol/secure/unknown_sender.hpp"
#include "server/os/threads.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

constexpr auto stop_check_interval = 100ms;
/// Waking costs several times what a datagram does, so under load they are let pile up for this long.
constexpr auto gathering_time = 4ms;
/// From this many at a time the socket's buffer could overflow during such a pause, so it is a quarter as long.
constexpr std::size_t many_datagrams = 128;
/// A client that gets no such answer still resumes, once its connection has timed out.
constexpr unsigned max_unknown_senders_per_second = 2000;

}  // namespace

UdpListener::UdpListener(UdpSocket& socket, UdpDirectory& directory, CurrentIdentity identity, const GateLimits& limits,
                         Counters& counters, Admit admit, Answer answer)
    : socket_(socket),
      directory_(directory),
      counters_(counters),
      answer_(std::move(answer)),
      gate_(std::move(identity), socket, directory, limits, counters, std::move(admit)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void UdpListener::run(const std::stop_token& stop) {
  os::name_thread("udp");
  std::size_t gathered = 0;
  while (!stop.stop_requested()) {
    const auto datagrams = socket_.receive();
    const Time now = Clock::now();
    directory_.look_up(datagrams, [&](const UdpSocket::Datagram& datagram, const UdpDirectory::Entry* entry) {
      sort(datagram, entry, now);
    });
    for (const UdpSocket::Datagram* question : questions_) answer_stranger(*question, now);
    questions_.clear();
    UdpSocket::flush();

    gathered += datagrams.size();
    if (datagrams.size() == UdpSocket::batch_size) continue;
    if (gathered == 0) {
      socket_.wait_readable(stop_check_interval);
    } else {
      std::this_thread::sleep_for(gathered < many_datagrams ? Duration(gathering_time) : Duration(gathering_time) / 4);
    }
    gathered = 0;
  }
}

void UdpListener::answer_stranger(const UdpSocket::Datagram& datagram, Time now) {
  const std::vector<std::uint8_t> answer = answer_ ? answer_(datagram.bytes) : std::vector<std::uint8_t>();
  if (!answer.empty()) {
    socket_.send(datagram.path, answer);
    return;
  }
  counters_.count(Refusal::junk);
  if (now - second_start_ >= 1s) {
    second_start_ = now;
    unknown_senders_ = 0;
  }
  const auto unknown = protocol::unknown_sender_for(datagram.bytes);
  if (unknown && ++unknown_senders_ <= max_unknown_senders_per_second) socket_.send(datagram.path, *unknown);
}

void UdpListener::sort(const UdpSocket::Datagram& datagram, const UdpDirectory::Entry* entry, Time now) {
  const bool handshaking = entry != nullptr && entry->handshaking;
  if (protocol::is_client_hello(datagram.bytes)) {
    gate_.post(datagram, !handshaking);
  } else if (entry == nullptr) {
    questions_.push_back(&datagram);
  } else {
    if (handshaking) gate_.post(datagram, false);
    if (entry->mailbox && !entry->mailbox->put(datagram.bytes, now)) counters_.count(Refusal::inbox_full);
  }
}

}  // namespace tickflock::host
