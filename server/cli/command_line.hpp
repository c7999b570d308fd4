#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <tickflock/flags.hpp>

#include "server/os/text_file.hpp"

namespace tickflock {

/// Gives Flags their values: from the arguments, and if asked from the environment and a TOML file, in that order.
/// Everything here throws UsageError.
class CommandLine {
 public:
  CommandLine(Flags& flags, std::string name, std::string description)
      : flags_(flags), name_(std::move(name)), description_(std::move(description)) {}

  std::string footer;
  /// If named, the one argument that is not a flag.
  std::string operand_name, operand;

  /// Adds a game's own flags.
  void adopt(const Flags& others);
  /// Adds those whose names are not taken.
  void adopt_where_free(const Flags& others);
  /// Leaves a flag's present value out of --help.
  void hide_default(std::string name) { hidden_defaults_.insert(std::move(name)); }

  /// Takes the arguments after the program's name. False if it printed --help or --version and that is all.
  [[nodiscard]] bool parse(std::span<char*> arguments);
  /// Fills the flags not yet given from TICKFLOCK_<FLAG>.
  void read_environment();
  /// Fills the flags not yet given from a TOML text, whose keys are their names. `origin` is for messages.
  void read_toml(const std::string& text, const std::string& origin, const std::set<std::string>& not_allowed = {});

  /// Fills the flags not yet given from what values() returned.
  void read_values(const std::map<std::string, std::string>& values, const std::string& origin);
  /// Each flag's present value, by its name.
  [[nodiscard]] static std::map<std::string, std::string> values(const Flags& flags);

  [[nodiscard]] bool given(const std::string& name) const { return given_.contains(name); }
  /// The present values as TOML that read_toml() takes.
  [[nodiscard]] std::string to_toml(const std::function<bool(const detail::Flag&)>& include) const;

 private:
  void set(const detail::Flag& flag, const std::string& value, const std::string& spelling);
  [[nodiscard]] std::string suggest(const std::string& name, const std::string& prefix) const;

  Flags& flags_;
  std::string name_, description_;
  std::set<std::string> given_, hidden_defaults_;
};

/// Runs a program's body, turning exceptions into one line on standard error and the exit status: 2 for
/// std::invalid_argument, which UsageError is, and otherwise 1.
int run_program(const std::string& name, const std::function<int()>& body);

}  // namespace tickflock
