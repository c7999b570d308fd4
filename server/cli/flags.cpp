#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <tickflock/flags.hpp>

#include "server/os/text_file.hpp"

namespace tickflock {
namespace {

using detail::Flag;
using detail::Number;

std::string number_text(Number value) {
  return value == std::floor(value) ? fmt::format("{:.0f}", value) : fmt::format("{}", static_cast<float>(value));
}

}  // namespace

std::string Flags::to_text(float value) { return fmt::format("{}", value); }
std::string Flags::to_text(double value) { return fmt::format("{}", value); }

void Flags::add(Flag flag) {
  if (!flag.name.starts_with("--") || flag.name.size() < 3)
    throw std::logic_error("the flag " + flag.name + " must begin with --");
  flag.name.erase(0, 2);
  if (std::ranges::count(flags_, flag.name, &Flag::name) != 0)
    throw std::logic_error("there is a flag --" + flag.name + " already; choose another name");
  flag.section = section_;
  flags_.push_back(std::move(flag));
}

void Flags::add_number(std::string_view name, Number min, Number max, bool whole, std::string help,
                       std::function<void(Number)> set, std::function<std::string()> get) {
  const std::string range = fmt::format("from {} to {}", number_text(min), number_text(max));
  const auto parse = [=, set = std::move(set)](const std::string& text) -> std::string {
    // A limit such as 0.001 is not exact in a float, so a fraction is compared at that precision.
    const auto rounded = [&](Number value) -> Number { return whole ? value : static_cast<float>(value); };
    const std::optional<Number> value = os::parse_number<Number>(text);
    if (!value || (whole && *value != std::floor(*value)))
      return (whole ? "must be a whole number " : "must be a number ") + range;
    if (rounded(*value) < rounded(min) || rounded(*value) > rounded(max)) return "must be " + range;
    set(*value);
    return {};
  };
  add({std::string(name), Flag::Kind::number, "N", std::move(help), parse, std::move(get), {}});
}

void Flags::seconds(std::string_view name, Duration& value, double min, double max, std::string help) {
  add_number(
      name, min, max, false, std::move(help),
      [&value](Number given) { value = from_seconds(static_cast<double>(given)); },
      [&value] { return to_text(to_seconds(value)); });
}

void Flags::text(std::string_view name, std::string& value, std::string placeholder, std::string help,
                 std::function<std::string(const std::string&)> check) {
  const auto set = [&value, check = std::move(check)](const std::string& given) {
    std::string rule = check && !given.empty() ? check(given) : "";
    if (rule.empty()) value = given;
    return rule;
  };
  add({std::string(name),
       Flag::Kind::text,
       std::move(placeholder),
       std::move(help),
       set,
       [&value] { return value; },
       {}});
}

void Flags::toggle(std::string_view name, bool& value, std::string help) {
  const auto set = [&value](const std::string& text) -> std::string {
    const std::string word = os::lower_case(text);
    const bool on = word == "true" || word == "1" || word == "yes" || word == "on";
    if (!on && word != "false" && word != "0" && word != "no" && word != "off") return "must be true or false";
    value = on;
    return {};
  };
  add({std::string(name),
       Flag::Kind::toggle,
       "",
       std::move(help),
       set,
       [&value] { return value ? "true" : "false"; },
       {}});
}

void Flags::pairs(std::string_view name, TextMap& values, std::string help) {
  const auto set = [&values](const std::string& text) -> std::string {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      const std::size_t equals = line.find('=');
      const std::string key(os::trim(line.substr(0, equals)));
      if (equals == std::string::npos || key.empty()) return "must be KEY=VALUE";
      values[key] = os::trim(line.substr(equals + 1));
    }
    return {};
  };
  const auto get = [&values] {
    std::string text;
    for (const auto& [key, value] : values) text += fmt::format("{}{}={}", text.empty() ? "" : "\n", key, value);
    return text;
  };
  add({std::string(name), Flag::Kind::pairs, "KEY=VALUE", std::move(help), set, get, {}});
}

void Flags::add_choice(std::string_view name, std::vector<std::string> names, std::string help,
                       std::function<void(std::size_t)> set, std::function<std::size_t()> get) {
  std::vector<std::string> offered = names;
  std::erase(offered, "");  // an enum's "none"
  const auto parse = [=, set = std::move(set)](const std::string& text) -> std::string {
    const auto found = std::ranges::find(names, os::lower_case(text), os::lower_case);
    if (found == names.end()) return fmt::format("must be one of {}", fmt::join(offered, ", "));
    set(static_cast<std::size_t>(found - names.begin()));
    return {};
  };
  add({std::string(name),
       Flag::Kind::text,
       fmt::format("{}", fmt::join(offered, "|")),
       std::move(help),
       parse,
       [names = std::move(names), get = std::move(get)] { return names.at(get()); },
       {}});
}

}  // namespace tickflock
