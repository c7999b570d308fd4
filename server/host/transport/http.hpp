#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickflock::host {

struct HttpRequest {
  /// HEAD arrives as GET.
  std::string method;
  std::string path;
  std::map<std::string, std::string, std::less<>> query;
  std::string host, origin, authorization;
  bool from_loopback = false;
  /// It has a header that only proxies add. Such a header is not believed for that.
  bool forwarded = false;
  bool is_http_1_0 = false;
  bool takes_gzip = false;
  /// It is a browser that has been sent to this address.
  bool takes_html = false;

  /// Sets path and query from a request's target, undoing percent signs in the query.
  void set_target(std::string_view target);
  /// What follows the scheme in `authorization`, if that has this scheme, which is given in lower case.
  [[nodiscard]] std::optional<std::string> credentials(std::string_view scheme) const;
  /// The path with its percent signs undone. Routes are matched without that, as a proxy in front may match them.
  [[nodiscard]] std::string file_path() const;
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string, std::string>> headers;
  /// If it is set, it gives the body. It runs on the HTTP server's thread, which spares a room a long piece of work.
  std::function<std::string()> write_body = nullptr;
};

/// Call it once, from any thread.
using Respond = std::function<void(HttpResponse)>;
using HttpHandler = std::function<void(const HttpRequest&, const Respond&)>;

}  // namespace tickflock::host
