#include "server/host/transport/http.hpp"

#include <algorithm>
#include <charconv>

namespace tickflock::host {
namespace {

std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const std::string digits(text.substr(at + 1, 2));
    if (text[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr == digits.data() + 2) {
      plain += static_cast<char>(byte);
      at += 2;
    } else {
      plain += text[at] == '+' ? ' ' : text[at];
    }
  }
  return plain;
}

/// Takes what is before the first `separator` off the front of `rest`.
std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view first = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), first.size() + 1));
  return first;
}

}  // namespace

std::optional<HttpResponse> serve_page(Page page, std::string_view path) {
  static const std::map<std::string_view, const char*> types{{".html", "text/html; charset=utf-8"},
                                                             {".js", "text/javascript; charset=utf-8"},
                                                             {".mjs", "text/javascript; charset=utf-8"},
                                                             {".css", "text/css; charset=utf-8"},
                                                             {".svg", "image/svg+xml"},
                                                             {".png", "image/png"},
                                                             {".jpg", "image/jpeg"},
                                                             {".json", "application/json"},
                                                             {".wasm", "application/wasm"}};
  const std::string_view name = path.size() <= 1 ? "index.html" : path.substr(1);
  const auto file = std::ranges::find(page, name, &PageFile::name);
  if (file == page.end()) return std::nullopt;
  const auto type = types.find(name.substr(std::min(name.size(), name.rfind('.'))));
  return HttpResponse{
      200,
      std::string(file->bytes),
      type == types.end() ? "application/octet-stream" : type->second,
      {{"Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"}}};
}

void HttpRequest::set_target(std::string_view target) {
  path = take_until(target, '?');
  while (!target.empty()) {
    std::string_view value = take_until(target, '&');
    const std::string_view name = take_until(value, '=');
    query[unescape(name)] = unescape(value);
  }
}

}  // namespace tickflock::host
