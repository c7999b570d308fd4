#pragma once

#include "server/host/storage/world_changes.hpp"
#include "server/host/storage/world_format.hpp"

// What has changed in a world, as a save holds it.
namespace tickflock::storage {

/// Throws std::length_error if they are too much for a frame.
flatbuffers::Offset<stored::Changes> write_changes(Builder& builder, const WorldChanges& changes,
                                                   const std::optional<std::string>& closing);
/// Checks what can be checked without the world that they apply to, and throws BadFile.
WorldChanges read_changes(const stored::Changes& from, const Translation& translation);

}  // namespace tickflock::storage
