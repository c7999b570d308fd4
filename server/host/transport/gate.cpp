#include "server/host/transport/gate.hpp"

#include <openssl/hmac.h>

#include <cstring>
#include <utility>

#include "protocol/base/secure_random.hpp"
#include "server/os/threads.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;

/// Strangers get only half of the queue, so that handshakes under way can finish during a flood.
constexpr std::size_t max_queued_datagrams = 4096;
constexpr auto timer_interval = 25ms;
constexpr auto cookie_period = 60s;
constexpr unsigned cookie_bytes = 16;
/// When all places are taken, a handshake this old gives up its own. Abandoned ones then cannot lock others out.
constexpr auto min_handshake_life = 1s;

}  // namespace

Gate::Gate(CurrentIdentity identity, UdpSocket& socket, UdpDirectory& directory, const GateLimits& limits,
           Counters& counters, Admit admit)
    : current_identity_(std::move(identity)),
      socket_(socket),
      directory_(directory),
      limits_(limits),
      counters_(counters),
      admit_(std::move(admit)),
      by_address_(limits.max_connections_per_address) {
  protocol::secure_random(cookie_secret_);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Gate::make_greeter() {
  SSL_CTX& context = greeters_identity_->dtls();
  SSL_CTX_set_cookie_generate_cb(&context, [](SSL* ssl, unsigned char* out, unsigned* size) {
    std::memcpy(out, static_cast<const Gate*>(SSL_get_app_data(ssl))->cookie(0).data(), *size = cookie_bytes);
    return 1;
  });
  SSL_CTX_set_cookie_verify_cb(&context, [](SSL* ssl, const unsigned char* given, unsigned size) {
    const auto matches = [&](unsigned periods_ago) {
      return CRYPTO_memcmp(given, static_cast<const Gate*>(SSL_get_app_data(ssl))->cookie(periods_ago).data(),
                           cookie_bytes) == 0;
    };
    return size == cookie_bytes && (matches(0) || matches(1)) ? 1 : 0;
  });
  greeter_ = std::make_unique<DtlsTransport>(context, socket_, directory_);
  SSL_set_app_data(greeter_->dtls().ssl(), this);
}

protocol::Digest Gate::cookie(unsigned periods_ago) const {
  const auto period = static_cast<std::uint64_t>(Clock::now().time_since_epoch() / cookie_period) - periods_ago;
  std::array<std::uint8_t, sizeof sender_ + sizeof period> message{};
  std::memcpy(message.data(), &sender_, sizeof sender_);
  std::memcpy(&message[sizeof sender_], &period, sizeof period);
  protocol::Digest digest{};
  HMAC(EVP_sha256(), cookie_secret_.data(), static_cast<int>(cookie_secret_.size()), message.data(), message.size(),
       digest.data(), nullptr);
  return digest;
}

void Gate::post(const UdpSocket::Datagram& datagram, bool from_stranger) {
  const std::lock_guard lock(mutex_);
  if (queue_.size() >= max_queued_datagrams / (from_stranger ? 2 : 1)) {
    counters_.count(Refusal::handshake_queue);
    return;
  }
  queue_.push_back({datagram.path, {datagram.bytes.begin(), datagram.bytes.end()}});
  wake_.notify_one();
}

void Gate::run(const std::stop_token& stop) {
  os::name_thread("gate", true);
  std::vector<Queued> taken;
  Time next_timers;
  while (!stop.stop_requested()) {
    {
      std::unique_lock lock(mutex_);
      wake_.wait_for(lock, stop, handshakes_.empty() ? 1h : timer_interval, [&] { return !queue_.empty(); });
      taken.swap(queue_);
    }
    for (const Queued& datagram : taken) {
      receive(datagram, Clock::now());
      UdpSocket::flush();
    }
    taken.clear();
    if (const Time now = Clock::now(); now >= next_timers) {
      run_timers(now);
      next_timers = now + timer_interval;
    }
  }
}

void Gate::receive(const Queued& datagram, Time now) {
  sender_ = datagram.path.remote;
  if (const auto known = handshakes_.find(sender_); known != handshakes_.end()) {
    known->second->transport->dtls().feed(datagram.bytes);
    advance(known->second);
  } else if (protocol::is_client_hello(datagram.bytes)) {
    greet(datagram, now);
  }
}

void Gate::greet(const Queued& datagram, Time now) {
  const std::shared_ptr<const Identity> identity = current_identity_();
  if (std::exchange(greeters_identity_, identity) != identity || !greeter_) make_greeter();
  greeter_->path = datagram.path;
  if (!greeter_->dtls().listen(datagram.bytes)) return;
  std::unique_ptr<DtlsTransport> transport = std::move(greeter_);
  std::optional<AddressLimit::Claim> claim = by_address_.claim(transport->limit_key());
  if (!claim) {
    counters_.count(Refusal::address_connections);
    return;
  }
  if (handshakes_.size() >= limits_.max_pending_handshakes) {
    if (now - oldest_first_.front().started < min_handshake_life) {
      counters_.count(Refusal::pending_handshakes);
      return;
    }
    abandon(oldest_first_.begin(), Refusal::pending_handshakes);
  }
  directory_.change(sender_, [](UdpDirectory::Entry& entry) { entry.handshaking = true; });
  advance(handshakes_[sender_] =
              oldest_first_.insert(oldest_first_.end(), {std::move(transport), now, std::move(*claim)}));
}

void Gate::advance(Handshakes::iterator handshake) {
  while (const auto packet = handshake->transport->dtls().next_packet()) {
    if (const auto first = handshake->join.add(*packet)) {
      std::unique_ptr<DtlsTransport> transport = std::move(handshake->transport);
      handshakes_.erase(transport->path.remote);
      transport->dtls().feed({});
      transport->open_mailbox();
      admit_(std::move(transport), *first);
      oldest_first_.erase(handshake);
      return;
    }
  }
  if (handshake->transport->closed()) abandon(handshake, Refusal::handshake_failed);
}

void Gate::abandon(Handshakes::iterator handshake, Refusal why) {
  counters_.count(why);
  const UdpAddress address = handshake->transport->path.remote;
  directory_.change(address, [](UdpDirectory::Entry& entry) { entry.handshaking = false; });
  handshakes_.erase(address);
  oldest_first_.erase(handshake);
}

void Gate::run_timers(Time now) {
  while (!oldest_first_.empty() && now - oldest_first_.front().started > limits_.handshake_time)
    abandon(oldest_first_.begin(), Refusal::handshake_time);
  for (const Handshake& handshake : oldest_first_) handshake.transport->dtls().on_timer();
  UdpSocket::flush();
}

}  // namespace tickflock::host
