#pragma once

#include <string>
#include <tickflock/replica.hpp>
#include <vector>

namespace tickflock::client {

/// Finds each of a client's types in the server's schema, by name. The server may have more types and fields.
/// Returns what is missing or different, or nothing.
std::string bind(const Schema& own, const Schema& server, std::vector<detail::Binding>& bindings);
/// The same for one type.
std::string bind_type(const Type& own, const Schema& server, detail::Binding& binding);

}  // namespace tickflock::client
