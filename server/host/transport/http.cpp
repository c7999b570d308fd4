#include "server/host/transport/http.hpp"

#include <algorithm>
#include <charconv>

#include "server/os/text_file.hpp"

namespace tickflock::host {
namespace {

/// It takes any text, since people type such targets as /entities?search=x>1 into curl. Boost.URL refuses those.
std::string unescape(std::string_view text, char plus = ' ') {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const std::string digits(text.substr(at + 1, 2));
    if (text[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr == digits.data() + 2) {
      plain += static_cast<char>(byte);
      at += 2;
    } else {
      plain += text[at] == '+' ? plus : text[at];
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

std::string HttpRequest::file_path() const { return unescape(path, '+'); }

void HttpRequest::set_target(std::string_view target) {
  path = take_until(target, '?');
  while (!target.empty()) {
    std::string_view value = take_until(target, '&');
    const std::string_view name = take_until(value, '=');
    query[unescape(name)] = unescape(value);
  }
}

std::optional<std::string> HttpRequest::credentials(std::string_view scheme) const {
  const std::size_t space = std::min(authorization.find(' '), authorization.size());
  if (os::lower_case(authorization.substr(0, space)) != scheme) return std::nullopt;
  return std::string(os::trim(std::string_view(authorization).substr(space)));
}

}  // namespace tickflock::host
