#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tickflock/goodbye.hpp>
#include <tickflock/schema.hpp>
#include <vector>

// A client refuses a whole schema over one type that it does not understand. So a client of an older version of the
// protocol is sent a projection: the schema with a blank in place of each type that is too new for it. A blank is a
// component with no name and no fields that only the server has. It keeps the place, so that every other type has the
// same number for every client, and an event is still encoded once.
namespace tickflock::host {

[[nodiscard]] inline bool can_read(std::uint16_t version, const Type& type) { return type.layout.protocol <= version; }

/// As a GameSchema. If the version can read every type, these are the schema's own bytes.
std::vector<std::uint8_t> project(const Schema& schema, std::uint16_t version);

/// Blocks are shared by all clients, so none can play that could not read a replicated component.
std::optional<Goodbye> why_too_old(const Schema& schema, std::uint16_t version);

/// The notice that takes the place of an event which cannot be delivered. `why` ends the sentence that says so.
std::vector<std::uint8_t> dropped_event_notice(std::string_view why);

/// If this notice is an event that the version cannot read, changes it for one that it can. Notices are counted, so it
/// cannot just be dropped.
void project_notice(const Schema& schema, std::uint16_t version, std::vector<std::uint8_t>& notice);

}  // namespace tickflock::host
