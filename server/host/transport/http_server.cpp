#include <spdlog/spdlog.h>

#include "server/host/transport/http_shared.hpp"
#include "server/host/transport/listening.hpp"
#include "server/host/transport/open_files.hpp"
#include "server/os/threads.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;
using boost::asio::ip::tcp;
using boost::system::error_code;

constexpr auto expiry_interval = 250ms;
constexpr unsigned max_costly_steps_per_interval = 75;
constexpr auto last_words_time = 600ms;

bool is_out_of_files(const error_code& error) {
  return error == boost::system::errc::too_many_files_open ||
         error == boost::system::errc::too_many_files_open_in_system;
}

}  // namespace

Visitor::Visitor(HttpServer::Shared& server, AddressLimit::Claim claim) : server_(server), claim_(std::move(claim)) {
  list_in(server_.busy);
}

void Visitor::list_in(Visitors& list) {
  unlist();
  since = Clock::now();
  list_ = &list;
  place_ = list.insert(list.end(), this);
}

void Visitor::unlist() {
  if (list_ != nullptr) std::exchange(list_, nullptr)->erase(place_);
}

void Visitor::evict() {
  unlist();
  claim_.reset();
  close();
}

std::optional<AddressLimit::Claim> HttpServer::Shared::claim_for(const Ip& peer) {
  if (options.proxies.contains(peer)) return AddressLimit::Claim();
  const std::string key = limit_key(peer);
  if (auto claim = by_address->claim(key)) return claim;
  const auto own = std::ranges::find_if(idle, [&](const Visitor* visitor) { return visitor->counts_against(key); });
  if (own != idle.end()) (*own)->evict();
  return by_address->claim(key);
}

// The oldest goes and not the newest, so that stalled connections cannot lock others out.
bool HttpServer::Shared::make_room(Refusal why) {
  if (idle.empty() && busy.empty()) return false;
  if (idle.empty()) counters.count(why);
  (idle.empty() ? busy : idle).front()->evict();
  return true;
}

// Accepting fails for want of a file even when nobody is there, so it is tried only once somebody is.
void HttpServer::Shared::await_caller() {
  awaiting = true;
  acceptor.async_wait(tcp::acceptor::wait_read, [this](const error_code&) {
    awaiting = false;
    if (accept()) await_caller();
  });
}

bool HttpServer::Shared::accept() {
  error_code error;
  tcp::socket socket = acceptor.accept(error);
  if (is_out_of_files(error)) {
    // Something else has used them up, such as the game. The caller gets a file that was set aside for this.
    if (!spare_file.is_open()) return make_room(Refusal::open_files);
    counters.count(Refusal::open_files);
    spare_file.close();
    return true;
  }
  if (error) return error == boost::asio::error::would_block || error == boost::asio::error::connection_aborted;

  const Ip peer = mapped(socket.remote_endpoint(error).address());
  auto claim = claim_for(peer);
  if (!claim) {
    counters.count(Refusal::address_connections);
    return true;
  }
  const OpenFileShares shares = OpenFileShares::now();
  const std::size_t visitors = idle.size() + busy.size();
  if (visitors >= options.limits.max_http_connections) {
    make_room(Refusal::connections);
  } else if (visitors + players >= (options.admit ? shares.players_port : shares.admin_port)) {
    make_room(Refusal::open_files);
  }
  serve_http(*this, std::move(socket), peer, std::move(*claim));
  return true;
}

bool HttpServer::Shared::may_take(unsigned& recent_steps) {
  if (++recent_steps <= max_costly_steps_per_interval) return true;
  counters.count(Refusal::handshake_queue);
  return false;
}

void HttpServer::Shared::expire() {
  recent_tls_handshakes = recent_costly_joins = 0;
  const auto has_expired = [now = Clock::now()](const Visitors& list, Duration life) {
    return !list.empty() && now - list.front()->since > life;
  };
  while (has_expired(idle, options.limits.http_idle_time)) idle.front()->evict();
  while (has_expired(busy, options.limits.handshake_time)) {
    counters.count(Refusal::http_time);
    busy.front()->evict();
  }
  error_code ignored;
  if (!options.admit && !spare_file.is_open()) static_cast<void>(spare_file.open(tcp::v4(), ignored));
  if (!awaiting) await_caller();
  timer.expires_after(expiry_interval);
  timer.async_wait([this](const error_code&) { expire(); });
}

HttpServer::HttpServer(const std::string& address, std::uint16_t port, Counters& counters)
    : shared_(std::make_unique<Shared>(counters)) {
  bind_socket(shared_->acceptor, address, port, true);
  shared_->acceptor.listen();
  shared_->acceptor.non_blocking(true);
}

HttpServer::~HttpServer() { stop(); }

std::uint16_t HttpServer::port() const { return shared_->acceptor.local_endpoint().port(); }

void HttpServer::start(Options options) {
  shared_->options = std::move(options);
  shared_->by_address.emplace(shared_->options.admit ? shared_->options.limits.max_connections_per_address : 0);
  shared_->thread = std::jthread([this] {
    os::name_thread(shared_->options.thread_name);
    shared_->expire();
    while (!shared_->io.stopped()) {
      try {
        shared_->io.run();
      } catch (const std::exception& error) {
        spdlog::error("an HTTP connection failed: {}", error.what());
      }
    }
  });
}

void HttpServer::stop() {
  if (!shared_->thread.joinable()) return;
  for (const Time deadline = Clock::now() + last_words_time; shared_->websockets != 0 && Clock::now() < deadline;)
    std::this_thread::sleep_for(2ms);
  shared_->io.stop();
  shared_->thread.join();
}

}  // namespace tickflock::host
