#include "server/cli/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "protocol/base/text.hpp"
#include "server/os/process.hpp"

namespace tickflock {
namespace {

using detail::Flag;
using os::UsageError;

}  // namespace

void CommandLine::adopt(const Flags& others) {
  for (Flag flag : others.flags_) {
    flags_.section(flag.section);
    flag.name.insert(0, "--");
    flags_.add(std::move(flag));
  }
}

void CommandLine::adopt_where_free(const Flags& others) {
  Flags free = others;
  std::erase_if(free.flags_,
                [&](const Flag& flag) { return std::ranges::count(flags_.flags_, flag.name, &Flag::name); });
  adopt(free);
}

bool CommandLine::parse(std::span<char*> arguments) {
  CLI::App app(description_, name_);
  app.footer(footer);
  app.set_version_flag("--version", name_ + " " TICKFLOCK_VERSION);
  app.allow_extras();
  app.get_formatter()->column_width(34);
  if (!operand_name.empty()) app.add_option(operand_name, operand)->required()->type_name("");
  std::map<std::string, std::string> values;
  for (const Flag& flag : flags_.flags_) {
    const std::string now = hidden_defaults_.contains(flag.name) ? "" : flag.get();
    const std::string help =
        flag.kind == Flag::Kind::toggle || now.empty() ? flag.help : fmt::format("{} [{}]", flag.help, now);
    CLI::Option* option = flag.kind == Flag::Kind::toggle
                              ? app.add_flag("--" + flag.name, values[flag.name], help)
                              : app.add_option("--" + flag.name, values[flag.name], help)->type_name(flag.placeholder);
    option->group(flag.section)
        ->multi_option_policy(flag.kind == Flag::Kind::pairs ? CLI::MultiOptionPolicy::Join
                                                             : CLI::MultiOptionPolicy::TakeLast);
  }
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& done) {
    app.exit(done);
    return false;
  } catch (const CLI::ParseError& error) {
    throw os::UsageError(protocol::printable(error.what()) + "; see --help");
  }
  if (const std::vector<std::string> extras = app.remaining(); !extras.empty()) {
    const std::string name = extras[0].substr(0, extras[0].find('='));
    throw os::UsageError(fmt::format("{}: no such {}{}", protocol::printable(name),
                                     name.starts_with('-') ? "flag" : "argument",
                                     suggest(name.substr(std::min(name.size(), name.find_first_not_of('-'))), "--")));
  }
  for (const Flag& flag : flags_.flags_) {
    if (app.count("--" + flag.name) != 0) set(flag, values[flag.name], "--" + flag.name + " ");
  }
  return true;
}

void CommandLine::read_environment() {
  for (const Flag& flag : flags_.flags_) {
    std::string variable = "TICKFLOCK_";
    for (const char letter : flag.name)
      variable += letter == '-' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    const char* value = std::getenv(variable.c_str());  // NOLINT(concurrency-mt-unsafe): before any thread starts
    if (value == nullptr || os::trim(value).empty()) continue;
    // Kubernetes sets TICKFLOCK_PORT=tcp://... in every pod beside a Service named tickflock.
    const bool from_service =
        flag.kind == Flag::Kind::number && std::string_view(value).find("://") != std::string_view::npos;
    if (!from_service) set(flag, std::string(os::trim(value)), variable + "=");
  }
}

void CommandLine::read_values(const std::map<std::string, std::string>& values, const std::string& origin) {
  // A default need not be a value that could be given.
  for (const Flag& flag : flags_.flags_) {
    const auto value = values.find(flag.name);
    if (value == values.end()) continue;
    if (value->second != flag.get()) set(flag, value->second, origin + ": --" + flag.name + " ");
    given_.insert(flag.name);
  }
}

std::map<std::string, std::string> CommandLine::values(const Flags& flags) {
  std::map<std::string, std::string> all;
  for (const Flag& flag : flags.flags_) all[flag.name] = flag.get();
  return all;
}

void CommandLine::set(const Flag& flag, const std::string& value, const std::string& spelling) {
  if (!given_.insert(flag.name).second) return;
  if (const std::string rule = flag.set(value); !rule.empty())
    throw os::UsageError(fmt::format("{}{}: {}", spelling, protocol::printable(value), rule));
}

std::string CommandLine::suggest(const std::string& name, const std::string& prefix) const {
  std::vector<std::string> names;
  names.reserve(flags_.flags_.size());
  for (const Flag& flag : flags_.flags_) names.push_back(flag.name);
  const std::optional<std::string> meant = os::likely_meant(name, names);
  return meant ? "; did you mean " + prefix + *meant + "?" : "; see --help";
}

int run_program(const std::string& name, const std::function<int()>& body) {
  os::survive_failed_writes();
  try {
    return body();
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << "\n";
    return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace tickflock
