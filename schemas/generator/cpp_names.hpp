#pragma once

#include <set>
#include <string>

#include "source.hpp"

// What a schema's names are in C++.
namespace tickflock::generator {

/// The name itself, or with `_` after it if C++ has taken it.
std::string cpp_name(const std::string& name);
/// Likewise. The ECS has taken a few more in a component.
std::string cpp_field_name(const std::string& name);
/// From "a.b" to "a::b".
std::string cpp_path(const std::string& dotted);

template <class Definition>
std::string cpp_full_name(const Definition& definition) {
  return "::" + cpp_path(definition.name()->str());
}

/// Every identifier that the header takes from the schema. Throws SchemaError for one that could not compile.
std::set<std::string> check_cpp_names(const Source& source);

}  // namespace tickflock::generator
