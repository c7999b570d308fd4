#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

// Reading what people type.
namespace tickflock::os {

/// Wrong usage or configuration: the program says so in one line and exits with status 2.
class UsageError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// As UTF-8 with "\n" line ends and no byte-order mark, whether it was saved on Linux, Windows or as UTF-16.
std::string normalise_text(std::string_view bytes);

/// The same for a file. Throws UsageError, which begins with `what`.
std::string read_text_file(const std::string& what, const std::string& path, std::size_t max_bytes);

/// A file that holds one secret, less the white space around it.
std::string read_secret_file(const std::string& what, const std::string& path);

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
/// The name that is within two typing errors of this, in any case, if there is one.
std::optional<std::string> likely_meant(std::string_view typed, std::span<const std::string> names);

/// The whole text as a finite number, in any locale.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace tickflock::os
