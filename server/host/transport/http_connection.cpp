#include <spdlog/spdlog.h>

#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/rfc7230.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/rfc6455.hpp>

#include "server/host/transport/http_shared.hpp"
#include "server/host/transport/listening.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::host {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;

constexpr std::uint8_t tls_handshake_byte = 22;
/// No route reads a body, but tools like to post "{}".
constexpr std::size_t max_body_bytes = 1024;

using Message = http::request<http::string_body>;

std::string joined_values(const Message& message, const char* name) {
  std::string values;
  for (auto [field, end] = message.equal_range(name); field != end; ++field)
    values += std::string(field->value()) + ",";
  return values;
}

bool names_a_proxy(const Message& message) {
  return std::any_of(message.begin(), message.end(), [](const auto& field) {
    const std::string name = os::lower_case(std::string(field.name_string()));
    return name.starts_with("x-forwarded-") || name == "forwarded" || name == "via" || name == "x-real-ip";
  });
}

bool takes_gzip(const Message& message) {
  for (const auto& [coding, parameters] : http::ext_list(message[http::field::accept_encoding])) {
    if (!boost::beast::iequals(coding, "gzip")) continue;
    return std::none_of(parameters.begin(), parameters.end(), [](const auto& parameter) {
      return parameter.first == "q" && os::parse_number<double>(std::string(parameter.second)) == 0.0;
    });
  }
  return false;
}

class HttpConnection final : public Visitor, public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(HttpServer::Shared& server, asio::ip::tcp::socket socket, const Ip& peer, AddressLimit::Claim claim)
      : Visitor(server, std::move(claim)),
        peer_(peer),
        stream_(std::move(socket)),
        buffer_(server.options.limits.max_http_header_bytes + max_body_bytes) {}

  void start() {
    error_code error;
    static_cast<void>(stream_.socket().set_option(asio::ip::tcp::no_delay(true), error));
    stream_.socket().async_receive(asio::buffer(&first_byte_, 1), asio::socket_base::message_peek,
                                   then(&HttpConnection::choose_protocol));
  }

  void close() override {
    if (!upgraded_) stream_.close();
  }

 private:
  protocol::TcpStream::Moved then(void (HttpConnection::*next)()) {
    return [self = shared_from_this(), next](const error_code& error, std::size_t) {
      if (!error) ((*self).*next)();
    };
  }

  void choose_protocol() {
    if (first_byte_ != tls_handshake_byte) {
      read();
      return;
    }
    if (!server_.may_take(server_.recent_tls_handshakes)) return;
    stream_.use_tls(server_.options.identity()->tls());
    stream_.handshake_as_server([done = then(&HttpConnection::read)](const error_code& error) { done(error, 0); });
  }

  void read() {
    auto& parser = parser_.emplace();
    parser.header_limit(static_cast<std::uint32_t>(server_.options.limits.max_http_header_bytes));
    parser.body_limit(max_body_bytes);
    request_bytes_ = 0;
    read_more();
  }

  // Beast's own limit counts only what it has not yet parsed, so headers that trickle in would pass it.
  void read_more() {
    http::async_read_some(
        stream_, buffer_, *parser_,
        protocol::TcpStream::Moved([self = shared_from_this()](const error_code& error, std::size_t size) {
          self->request_bytes_ += size;
          const bool too_long = self->request_bytes_ > self->server_.options.limits.max_http_header_bytes +
                                                           (self->parser_->is_header_done() ? max_body_bytes : 0);
          if (error || too_long || self->parser_->is_done()) {
            self->on_request(too_long ? error_code(http::error::header_limit) : error);
          } else {
            self->read_more();
          }
        }));
  }

  void on_request(const error_code& error) {
    keep_alive_ = head_ = false;
    if (!error && parser_) {
      route(parser_->get());
    } else if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      server_.counters.count(Refusal::http_headers);
      write({431, "the request's headers are too long\n"});
    } else if (error.category() == make_error_code(http::error::bad_method).category() &&
               error != http::error::end_of_stream) {
      server_.counters.count(Refusal::junk);
      write({400, "bad request: " + error.message() + "\n"});
    }
  }

  void route(Message& message) {
    keep_alive_ = message.keep_alive();
    head_ = message.method() == http::verb::head;
    const TrustedProxies::Client client = server_.options.proxies.client_of(
        peer_, {joined_values(message, "X-Forwarded-For"), joined_values(message, "X-Forwarded-Proto"),
                joined_values(message, "X-Forwarded-Host"), joined_values(message, "Forwarded")});
    HttpRequest request{.method = head_ ? "GET" : std::string(message.method_string()),
                        .host = client.host.empty() ? std::string(message[http::field::host]) : client.host,
                        .origin = message[http::field::origin],
                        .authorization = message[http::field::authorization],
                        .from_loopback = unmapped(asio::ip::address_v6(peer_)).is_loopback(),
                        .forwarded = names_a_proxy(message),
                        .is_http_1_0 = message.version() == 10,
                        .takes_gzip = takes_gzip(message),
                        .takes_html = message[http::field::accept].starts_with("text/html")};
    request.set_target(std::string_view(message.target().data(), message.target().size()));
    if (server_.options.tls_only && stream_.ssl() == nullptr && !client.used_https) {
      if (request.forwarded && !server_.options.proxies.contains(peer_))
        spdlog::warn("a forwarded request was sent to https; if its proxy ends TLS, name that in --trusted-proxies");
      write({308,
             "this server has a certificate: use https:// or wss://\n",
             "text/plain",
             {{"Location", "https://" + request.host + std::string(message.target())}}});
    } else if (server_.options.admit && request.path == "/ws" && boost::beast::websocket::is_upgrade(message)) {
      upgraded_ = true;
      unlist();
      serve_websocket(server_, std::move(stream_), Upgrade(std::move(message.base())), client.address,
                      std::move(claim_));
    } else {
      // The connection must end on its own thread, so the last reference to it travels with the response.
      server_.options.handler(request, [held = std::make_shared<std::shared_ptr<HttpConnection>>(shared_from_this()),
                                        &io = server_.io](HttpResponse response) {
        asio::post(io, [self = std::move(*held), response = std::move(response)]() mutable {
          self->write(std::move(response));
        });
      });
    }
  }

  void write(HttpResponse response) {
    if (response.write_body) response.body = response.write_body();
    response_ = {static_cast<http::status>(response.status), 11, std::move(response.body)};
    response_.set(http::field::content_type, response.content_type);
    response_.set(http::field::cache_control, "no-cache");
    response_.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) response_.set(name, value);
    response_.keep_alive(keep_alive_);
    response_.prepare_payload();
    if (head_) response_.body().clear();
    http::async_write(stream_, response_, then(&HttpConnection::on_written));
  }

  void on_written() {
    response_ = {};
    if (!keep_alive_) {
      stream_.shut_down([self = shared_from_this()](const error_code&) {});
    } else if (buffer_.size() != 0) {
      read_next();
    } else {
      list_in(server_.idle);
      stream_.async_read_some(buffer_.prepare(1),
                              [self = shared_from_this()](const error_code& error, std::size_t size) {
                                self->buffer_.commit(size);
                                if (!error) self->read_next();
                              });
    }
  }

  /// From its first byte, a request has only the shorter time.
  void read_next() {
    list_in(server_.busy);
    read();
  }

  Ip peer_;
  protocol::TcpStream stream_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
  std::size_t request_bytes_ = 0;
  std::uint8_t first_byte_ = 0;
  bool keep_alive_ = false, head_ = false, upgraded_ = false;
};

}  // namespace

void serve_http(HttpServer::Shared& server, asio::ip::tcp::socket socket, const Ip& peer, AddressLimit::Claim claim) {
  std::make_shared<HttpConnection>(server, std::move(socket), peer, std::move(claim))->start();
}

}  // namespace tickflock::host
