#pragma once

#include "server/host/storage/world_format.hpp"

// A room's options, its jobs and what its game has said of it, as saves and recordings hold them.
namespace tickflock::storage {

/// About what write_match() takes.
std::size_t stored_size(const detail::MatchState& match);
/// Leaves the field out if the game has said nothing.
flatbuffers::Offset<stored::Match> write_match(Builder& builder, const detail::MatchState& match);
detail::MatchState read_match(const stored::Match& from, const Translation& translation);

/// Leaves the field out if there are none.
flatbuffers::Offset<stored::Values> write_options(Builder& builder, Bytes table);
/// As the game's table of this role. Empty if the file or the game has none.
Buffer read_options(const stored::Values* from, Role role, const Translation& translation);

}  // namespace tickflock::storage
