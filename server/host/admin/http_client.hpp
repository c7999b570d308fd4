#pragma once

#include <openssl/ssl.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <tickflock/basics.hpp>

namespace tickflock::admin {

/// Blocking HTTP requests, each over a connection of its own.
class HttpClient {
 public:
  struct Response {
    /// 0 if there was no answer in time; the body then says why.
    unsigned status;
    std::string body;
  };

  /// `host` is a name or an address. Any request ends early once `stop` is requested.
  HttpClient(std::string host, std::uint16_t port, std::stop_token stop = {})
      : host_(std::move(host)), port_(port), stop_(std::move(stop)) {}

  /// For HTTPS: the authorities of which one must vouch for the host.
  SSL_CTX* tls = nullptr;
  TextMap headers;
  /// By default each request has 3 s.
  std::optional<Time> deadline;

  [[nodiscard]] Response request(const std::string& method, const std::string& path,
                                 const std::string& json = "") const;
  /// Calls `on_line` for each line of a response that goes on for ever, until it breaks.
  void follow(const std::string& path, const std::function<void(const std::string&)>& on_line) const;

 private:
  class Exchange;

  std::string host_;
  std::uint16_t port_;
  std::stop_token stop_;
};

}  // namespace tickflock::admin
