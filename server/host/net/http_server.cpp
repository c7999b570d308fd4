#include <spdlog/spdlog.h>

#include "server/host/net/http_shared.hpp"
#include "server/host/net/listening.hpp"
#include "server/host/net/threads.hpp"

namespace tickflock::host {
namespace {

using namespace std::chrono_literals;
using boost::system::error_code;

constexpr auto expiry_interval = 250ms;
constexpr unsigned max_tls_handshakes_per_interval = 75;
constexpr auto last_words_time = 300ms;

}  // namespace

Visitor::Visitor(HttpServer::Shared& server) : server_(server) { relist(); }

void Visitor::relist() {
  unlist();
  since = Clock::now();
  place_ = server_.oldest_first.insert(server_.oldest_first.end(), this);
}

void Visitor::unlist() {
  if (place_) server_.oldest_first.erase(*place_);
  place_.reset();
}

void HttpServer::Shared::evict_oldest(Refusal why) {
  Visitor& oldest = *oldest_first.front();
  if (!oldest.idle) counters.count(why);
  oldest.unlist();
  oldest.close();
}

// At the limit the oldest goes and not the newest, so that stalled connections cannot lock others out.
void HttpServer::Shared::accept() {
  accepting = true;
  acceptor.async_accept([this](const error_code& error, boost::asio::ip::tcp::socket socket) {
    accepting = false;
    if (!oldest_first.empty() && (error || oldest_first.size() >= options.limits.max_http_connections))
      evict_oldest(Refusal::connections);
    if (error) return;  // most likely out of descriptors; expire() tries again
    serve_http(*this, std::move(socket));
    accept();
  });
}

bool HttpServer::Shared::may_start_tls() {
  if (++recent_tls_handshakes <= max_tls_handshakes_per_interval) return true;
  counters.count(Refusal::handshake_queue);
  return false;
}

void HttpServer::Shared::expire() {
  recent_tls_handshakes = 0;
  while (!oldest_first.empty() && Clock::now() - oldest_first.front()->since > options.limits.handshake_time)
    evict_oldest(Refusal::http_time);
  if (!accepting) accept();
  timer.expires_after(expiry_interval);
  timer.async_wait([this](const error_code&) { expire(); });
}

HttpServer::HttpServer(const std::string& address, std::uint16_t port, Counters& counters)
    : shared_(std::make_unique<Shared>(counters)) {
  bind_socket(shared_->acceptor, address, port, true);
  shared_->acceptor.listen();
}

HttpServer::~HttpServer() { stop(); }

std::uint16_t HttpServer::port() const { return shared_->acceptor.local_endpoint().port(); }

void HttpServer::start(Options options) {
  shared_->options = std::move(options);
  shared_->thread = std::jthread([this] {
    name_thread(shared_->options.thread_name);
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
