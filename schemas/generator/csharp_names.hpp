#pragma once

#include <set>
#include <string>

#include "source.hpp"

// What a schema's names are in C#. No name is refused, since a game need not have a client in C#.
namespace tickflock::generator {

/// Each part of a dotted name as it is, or with `@` before it if it is a keyword.
std::string csharp_name(const std::string& dotted);

template <class Definition>
std::string csharp_full_name(const Definition& definition) {
  return "global::" + csharp_name(definition.name()->str());
}

/// Names the members of one struct or enum.
class CSharpMembers {
 public:
  /// `names` are the members that the schema gives it. C# does not let any of them be named `forbidden`.
  CSharpMembers(std::set<std::string> names, std::string forbidden);

  [[nodiscard]] std::string name_of(const std::string& member) const;
  /// For a member that is not the schema's: this name, with as many `_` after it as it takes to be free.
  [[nodiscard]] std::string free_name(std::string name) const;

 private:
  std::set<std::string> names_;
  std::string forbidden_;
};

}  // namespace tickflock::generator
