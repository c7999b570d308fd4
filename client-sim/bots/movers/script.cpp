#include "client-sim/bots/movers/script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <sstream>
#include <stdexcept>

#include "protocol/base/text.hpp"
#include "server/os/text_file.hpp"

namespace movers {
namespace {

namespace os = tickflock::os;
using tickflock::protocol::printable;

constexpr double max_seconds = 1e6;
constexpr std::size_t max_bot = 99'999;

/// nan and inf pass, so that a script can show that the server refuses them.
std::optional<float> coordinate(const std::string& word) {
  if (const auto finite = os::parse_number<double>(word)) {
    constexpr double largest = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(*finite, -largest, largest));
  }
  float value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

Click parse_click(const std::vector<std::string>& words, std::size_t line, const std::string& origin) {
  const auto wrong = [&](const std::string& why) {
    return std::invalid_argument(fmt::format("{} line {}: {}", origin, line, why));
  };
  const auto not_a = [&](const std::string& word, std::string_view what) {
    return wrong(fmt::format("\"{}\" is not {}{}", printable(word, 40), what,
                             word.find(',') == std::string::npos ? "" : "; write fractions with a point"));
  };
  if (words.size() != 5)
    throw wrong(fmt::format("expected SECONDS BOT right|left X Y with spaces between, but found {} word{}",
                            words.size(), words.size() == 1 ? "" : "s"));
  const auto seconds = os::parse_number<double>(words[0]);
  const auto bot = os::parse_number<std::size_t>(words[1]);
  const std::string button = os::lower_case(words[2]);
  const auto x = coordinate(words[3]);
  const auto y = coordinate(words[4]);
  if (!seconds || *seconds < 0 || *seconds > max_seconds) throw not_a(words[0], "a time in seconds, from 0");
  if (!bot || *bot > max_bot) throw not_a(words[1], "a bot's number, from 0");
  if (button != "right" && button != "left") throw not_a(words[2], "right or left");
  if (!x || !y) throw not_a(words[x ? 4 : 3], "a coordinate");
  return {*seconds, *bot, button == "right", *x, *y, line};
}

}  // namespace

std::vector<Click> parse_script(std::string_view text, const std::string& origin) {
  std::string plain = os::normalise_text(text);
  // What word processors and web pages put in place of a space and a minus.
  boost::replace_all(plain, "\u00A0", " ");
  boost::replace_all(plain, "\u2212", "-");
  std::vector<Click> clicks;
  std::istringstream lines(plain);
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream in(line.substr(0, line.find('#')));
    const std::vector<std::string> words{std::istream_iterator<std::string>(in), {}};
    if (!words.empty()) clicks.push_back(parse_click(words, number, origin));
  }
  std::ranges::stable_sort(clicks, {}, &Click::seconds);
  return clicks;
}

}  // namespace movers
