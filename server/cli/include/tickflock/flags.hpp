#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tickflock/basics.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace tickflock {
namespace detail {

struct Flag {
  enum class Kind : std::uint8_t { number, text, toggle, pairs };

  /// Without its dashes.
  std::string name;
  Kind kind;
  std::string placeholder, help;
  /// Returns the rule that the text breaks, or nothing.
  std::function<std::string(const std::string&)> set;
  std::function<std::string()> get;
  std::string section;
};

/// Holds every 64-bit integer and every double exactly.
using Number = long double;

}  // namespace detail

/// A program's flags. Each is bound to a variable, whose present value is its default.
class Flags {
 public:
  /// `flags.number("--speed", speed, 1, 100, "Units a second")`
  template <class T>
    requires std::is_arithmetic_v<T>
  void number(std::string_view name, T& value, std::type_identity_t<T> min, std::type_identity_t<T> max,
              std::string help) {
    add_number(
        name, min, max, std::is_integral_v<T>, std::move(help),
        [&value](detail::Number given) { value = static_cast<T>(given); }, [&value] { return to_text(value); });
  }

  /// Given in seconds, which may have a fraction.
  void seconds(std::string_view name, Duration& value, double min, double max, std::string help);
  /// `check` returns the rule that a value breaks, or nothing.
  void text(std::string_view name, std::string& value, std::string placeholder, std::string help,
            std::function<std::string(const std::string&)> check = nullptr);
  void toggle(std::string_view name, bool& value, std::string help);
  /// Given as KEY=VALUE, any number of times. In a variable or a file, they are on lines of their own.
  void pairs(std::string_view name, TextMap& values, std::string help);

  /// `names` are those of an enum's values, from 0 up.
  template <class Enum>
    requires std::is_enum_v<Enum>
  void choice(std::string_view name, Enum& value, std::vector<std::string> names, std::string help) {
    add_choice(
        name, std::move(names), std::move(help), [&value](std::size_t given) { value = static_cast<Enum>(given); },
        [&value] { return static_cast<std::size_t>(value); });
  }

  /// The heading in --help of the flags added next.
  void section(std::string title) { section_ = std::move(title); }

 private:
  friend class CommandLine;

  static std::string to_text(float value);
  static std::string to_text(double value);
  static std::string to_text(std::integral auto value) { return std::to_string(value); }

  void add(detail::Flag flag);
  void add_number(std::string_view name, detail::Number min, detail::Number max, bool whole, std::string help,
                  std::function<void(detail::Number)> set, std::function<std::string()> get);
  void add_choice(std::string_view name, std::vector<std::string> names, std::string help,
                  std::function<void(std::size_t)> set, std::function<std::size_t()> get);

  std::vector<detail::Flag> flags_;
  std::string section_ = "Options";
};

}  // namespace tickflock
