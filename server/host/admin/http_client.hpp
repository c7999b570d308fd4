#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

namespace tickflock::admin {

/// Blocking HTTP requests to a port of this machine.
class HttpClient {
 public:
  struct Response {
    /// 0 if there was no answer in time; the body then says why.
    unsigned status;
    std::string body;
  };

  /// Any request ends early once `stop` is requested.
  HttpClient(std::string address, std::uint16_t port, std::stop_token stop = {})
      : address_(std::move(address)), port_(port), stop_(std::move(stop)) {}

  [[nodiscard]] Response request(const std::string& method, const std::string& path,
                                 const std::string& json = "") const;
  /// Calls `on_line` for each line of a response that goes on for ever, until it breaks.
  void follow(const std::string& path, const std::function<void(const std::string&)>& on_line) const;

 private:
  class Exchange;

  std::string address_;
  std::uint16_t port_;
  std::stop_token stop_;
};

}  // namespace tickflock::admin
