#include "csharp_names.hpp"

namespace tickflock::generator {
namespace {

/// With the words that are keywords only in some places, where one of those is a type's name.
constexpr std::string_view csharp_keywords =
    " abstract as base bool break byte case catch char checked class const continue decimal default delegate do double "
    "else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal "
    "is lock long namespace new null object operator out override params private protected public readonly ref return "
    "sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked "
    "unsafe ushort using virtual void volatile while async await dynamic extension file global partial record required "
    "scoped var ";

}  // namespace

std::string csharp_name(const std::string& dotted) {
  std::string name;
  for (const std::string& part : split(dotted, ".")) {
    const bool is_keyword = csharp_keywords.find(" " + part + " ") != std::string_view::npos;
    name.append(name.empty() ? "" : ".").append(is_keyword ? "@" : "").append(part);
  }
  return name;
}

CSharpMembers::CSharpMembers(std::set<std::string> names, std::string forbidden)
    : names_(std::move(names)), forbidden_(std::move(forbidden)) {}

std::string CSharpMembers::name_of(const std::string& member) const {
  return member == forbidden_ ? free_name(member) : csharp_name(member);
}

std::string CSharpMembers::free_name(std::string name) const {
  const auto is_taken = [this](const std::string& wanted) { return wanted == forbidden_ || names_.contains(wanted); };
  while (is_taken(name) || is_taken("get_" + name)) name += "_";  // a property also takes the second
  return name;
}

}  // namespace tickflock::generator
