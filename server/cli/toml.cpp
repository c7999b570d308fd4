// CommandLine's configuration files.
#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "protocol/base/text.hpp"
#include "server/cli/command_line.hpp"

namespace tickflock {
namespace {

using detail::Flag;
using os::UsageError;

toml::table parse_toml(const std::string& text, const std::string& origin) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const bool is_escape = error.description().find("escape") != std::string_view::npos ||
                           error.description().find("unicode") != std::string_view::npos;
    throw os::UsageError(
        fmt::format("{} line {}: {}{}", origin, error.source().begin.line, protocol::printable(error.description()),
                    is_escape ? "; put a Windows path in 'single quotes'" : "; write key = 30 or key = \"text\""));
  }
}

std::optional<std::string> text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* toggle = node.as_boolean()) return toggle->get() ? "true" : "false";
  return std::nullopt;
}

}  // namespace

void CommandLine::read_toml(const std::string& text, const std::string& origin,
                            const std::set<std::string>& not_allowed) {
  std::set<std::string> seen;
  for (const auto& [key, node] : parse_toml(text, origin)) {
    const std::string where =
        fmt::format("{} line {}: {}", origin, key.source().begin.line, protocol::printable(key.str()));
    std::string name = os::lower_case(key.str());
    std::ranges::replace(name, '_', '-');
    if (node.is_table()) throw os::UsageError(where + ": there are no sections; put every key at the top");
    const auto flag = std::ranges::find(flags_.flags_, name, &Flag::name);
    if (flag == flags_.flags_.end()) throw os::UsageError(where + ": no such key" + suggest(name, ""));
    if (not_allowed.contains(name)) throw os::UsageError(where + ": cannot be set in a file");
    if (!seen.insert(name).second) throw os::UsageError(where + ": is set twice");
    const std::optional<std::string> value = text_of(node);
    if (!value) throw os::UsageError(where + ": must be a number, a text, true or false");
    set(*flag, *value, where + " = ");
  }
}

std::string CommandLine::to_toml(const std::function<bool(const Flag&)>& include) const {
  std::ostringstream out;
  std::string section;
  for (const Flag& flag : flags_.flags_) {
    if (!include(flag)) continue;
    if (section != flag.section) out << (section.empty() ? "# " : "\n# ") << flag.section << "\n";
    section = flag.section;
    const std::string value = flag.get();
    // TOML's integers end at 2^63, which a seed may pass.
    const bool quoted = flag.kind == Flag::Kind::text || flag.kind == Flag::Kind::pairs ||
                        (flag.kind == Flag::Kind::number && value.size() > 18);
    out << flag.name << " = ";
    if (quoted) {
      out << toml::toml_formatter(toml::value(value), toml::format_flags::allow_unicode_strings) << "\n";
    } else {
      out << value << "\n";
    }
  }
  return out.str();
}

}  // namespace tickflock
