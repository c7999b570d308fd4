#include "server/os/text_file.hpp"

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <numeric>
#include <system_error>
#include <utility>
#include <vector>

#include "protocol/base/text.hpp"
#include "server/os/process.hpp"

namespace tickflock::os {
namespace {

constexpr std::size_t max_secret_file_bytes = 16384;

std::string from_utf16(std::string_view bytes, bool little_endian) {
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]); };
    units += static_cast<char16_t>((byte(little_endian) << 8U) | byte(!little_endian));
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 0; at < to.size(); ++at) {
      diagonal =
          std::exchange(row[at + 1], std::min({row[at + 1] + 1, row[at] + 1, diagonal + (letter == to[at] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string normalise_text(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string utf8 = is_utf16 ? from_utf16(bytes, bytes[0] == '\xFF') : std::string(bytes);
  std::string text;
  for (std::size_t at = utf8.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < utf8.size(); ++at) {
    if (utf8[at] != '\r') {
      text += utf8[at];
    } else if (utf8[at + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
}

std::string read_text_file(const std::string& what, const std::string& path, std::size_t max_bytes) {
  const auto wrong = [&](const std::string& why) {
    return UsageError(what + " " + protocol::printable(path) + ": " + why);
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(open_to_read(path), std::fclose);
  if (!file) throw wrong(std::generic_category().message(errno));
  std::string bytes;
  std::array<char, 4096> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), count);
    if (bytes.size() > max_bytes) throw wrong("it is longer than " + std::to_string(max_bytes) + " bytes");
  }
  if (std::ferror(file.get()) != 0) throw wrong(std::generic_category().message(errno));
  return normalise_text(bytes);
}

std::string read_secret_file(const std::string& what, const std::string& path) {
  std::string secret(trim(read_text_file(what, path, max_secret_file_bytes)));
  if (secret.empty()) throw UsageError(what + " " + protocol::printable(path) + ": it is empty");
  return secret;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blank);
  return first == std::string_view::npos ? text.substr(0, 0)
                                         : text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::optional<std::string> likely_meant(std::string_view typed, std::span<const std::string> names) {
  constexpr std::size_t max_typing_errors = 2;
  const std::string word = lower_case(typed.substr(0, 64));
  const auto distance = [&](const std::string& name) { return edit_distance(word, lower_case(name)); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end() || distance(*nearest) > max_typing_errors) return std::nullopt;
  return *nearest;
}

}  // namespace tickflock::os
