#include "server/host/admin/http_client.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <tickflock/basics.hpp>

#include "protocol/secure/tcp_stream.hpp"
#include "server/host/transport/listening.hpp"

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
      : stop_(client.stop_) {
    const asio::ip::tcp::endpoint server(asio::ip::make_address(client.address_), client.port_);
    request_ = {http::string_to_verb(method), path, 11, json};
    request_.set(http::field::host, host::address_text(server.address(), server.port()));
    request_.set(http::field::content_type, "application/json");
    request_.prepare_payload();
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());  // read_some() keeps the limit
    stream_.socket().async_connect(server,
                                   protocol::TcpStream::Done([this](const error_code& result) { done_ = result; }));
    if (!wait()) return;
    http::async_write(stream_, request_, handler());
    wait();
  }

  /// False at the response's end, or if it failed.
  bool read_some() {
    if (error || parser.is_done()) return false;
    http::async_read_some(stream_, buffer_, parser, handler());
    if (wait() && parser.get().body().size() > max_line_bytes) error = http::error::body_limit;
    return !error;
  }

  Time deadline = Clock::now() + request_time;
  http::response_parser<http::string_body> parser;
  error_code error;

 private:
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
    if (exchange.error) return {0, exchange.error.message()};
    return {exchange.parser.get().result_int(), std::move(exchange.parser.get().body())};
  } catch (const boost::system::system_error& error) {  // such as having no file left for a socket
    return {0, error.what()};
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
