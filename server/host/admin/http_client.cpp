#include "server/host/admin/http_client.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <tickflock/basics.hpp>

#include "protocol/secure/tcp_stream.hpp"
#include "protocol/secure/tls.hpp"

namespace tickflock::admin {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;

constexpr auto request_time = 3s;
constexpr auto stop_check_interval = 50ms;
constexpr std::size_t max_line_bytes = std::size_t{4} << 20U;

}  // namespace

class HttpClient::Exchange {
 public:
  Exchange(const HttpClient& client, const std::string& method, const std::string& path, const std::string& json)
      : deadline(client.deadline.value_or(Clock::now() + request_time)), stop_(client.stop_) {
    request_ = {http::string_to_verb(method), path, 11, json};
    request_.set(http::field::host, authority(client));
    request_.set(http::field::content_type, "application/json");
    for (const auto& [name, value] : client.headers) request_.set(name, value);
    request_.prepare_payload();
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());  // read_some() keeps the limit
    if (!connect(client) || (client.tls != nullptr && !shake_hands(client))) return;
    http::async_write(stream_, request_, handler());
    wait();
  }

  /// False at the response's end, or if it failed.
  bool read_some() {
    if (error || parser.is_done()) return false;
    http::async_read_some(stream_, buffer_, parser, handler());
    if (wait() && parser.get().body().size() > max_line_bytes) error = http::error::body_limit;
    // Many servers end a body of no stated length by closing, with no goodbye in TLS. JSON shows if it was cut short.
    if (error == asio::ssl::error::stream_truncated && parser.is_header_done()) parser.put_eof(error = {});
    return !error;
  }

  Time deadline;
  http::response_parser<http::string_body> parser;
  error_code error;
  /// Why the host's certificate was refused, if it was.
  std::string distrust;

 private:
  static std::string authority(const HttpClient& client) {
    const std::string name = client.host_.find(':') == std::string::npos ? client.host_ : "[" + client.host_ + "]";
    const bool is_usual_port = client.port_ == (client.tls != nullptr ? 443 : 80);
    return is_usual_port ? name : name + ":" + std::to_string(client.port_);
  }

  /// Looking a name up takes as long as the system lets it, whatever the deadline is.
  bool connect(const HttpClient& client) {
    using asio::ip::tcp;
    for (const auto& found :
         tcp::resolver(io_).resolve(client.host_, std::to_string(client.port_), tcp::resolver::numeric_service)) {
      stream_.socket().close();
      stream_.socket().async_connect(found.endpoint(),
                                     protocol::TcpStream::Done([this](const error_code& result) { done_ = result; }));
      if (wait() || error == asio::error::timed_out) break;
    }
    return !error;
  }

  bool shake_hands(const HttpClient& client) {
    SSL* ssl = stream_.use_tls(*client.tls);
    protocol::expect_host(*ssl, client.host_);
    SSL_set_verify(ssl, SSL_VERIFY_PEER, nullptr);
    stream_.handshake_as_client([this](const error_code& result) { done_ = result; });
    if (!wait() && SSL_get_verify_result(ssl) != X509_V_OK)
      distrust = X509_verify_cert_error_string(SSL_get_verify_result(ssl));
    return !error;
  }

  protocol::TcpStream::Moved handler() {
    return [this](const error_code& result, std::size_t) { done_ = result; };
  }

  bool wait() {
    io_.restart();
    while (!done_ && !stop_.stop_requested() && Clock::now() < deadline) io_.run_one_for(stop_check_interval);
    error = std::exchange(done_, std::nullopt).value_or(asio::error::timed_out);
    return !error;
  }

  std::stop_token stop_;
  http::request<http::string_body> request_;
  boost::beast::flat_buffer buffer_{max_line_bytes};
  std::optional<error_code> done_;
  asio::io_context io_{1};
  protocol::TcpStream stream_{asio::ip::tcp::socket(io_)};
};

HttpClient::Response HttpClient::request(const std::string& method, const std::string& path,
                                         const std::string& json) const {
  try {
    Exchange exchange(*this, method, path, json);
    while (exchange.read_some()) {
    }
    if (!exchange.distrust.empty()) return {0, "its certificate is not verified: " + exchange.distrust};
    if (exchange.error) return {0, exchange.error.message()};
    return {exchange.parser.get().result_int(), std::move(exchange.parser.get().body())};
  } catch (const boost::system::system_error& error) {  // such as an unknown host, or no file left for a socket
    return {0, error.code().message()};
  }
}

void HttpClient::follow(const std::string& path, const std::function<void(const std::string&)>& on_line) const {
  try {
    Exchange exchange(*this, "GET", path, "");
    exchange.deadline = Time::max();
    while (exchange.read_some()) {
      std::string& text = exchange.parser.get().body();
      for (std::size_t end = 0; (end = text.find('\n')) != std::string::npos; text.erase(0, end + 1))
        on_line(text.substr(0, end));
    }
  } catch (const boost::system::system_error&) {
    return;  // as when it breaks in any other way
  }
}

}  // namespace tickflock::admin
