#pragma once

#include <istream>
#include <set>
#include <string>
#include <tickflock/schema.hpp>

#include "server/host/room/state.hpp"
#include "server/host/storage/frames.hpp"

// The files of a data folder, as bytes. The readers throw BadFile.
namespace tickflock::storage {

/// A whole file of one frame, in the two pieces that it is made of.
struct Contents {
  Contents(const Format& format, flatbuffers::DetachedBuffer finished);

  [[nodiscard]] std::array<Bytes, 2> pieces() const { return {head, {frame.data(), frame.size()}}; }

  Buffer head;
  flatbuffers::DetachedBuffer frame;
};

Contents write_save(const host::RoomState& state, const Schema& schema);
/// Gives the state in the terms of `schema`, whichever it was written with. For `discarded`, see Translation.
host::RoomState read_save(std::istream& in, const Schema& schema, std::set<std::string>* discarded = nullptr);

Contents write_identity(const std::string& pem);
std::string read_identity(std::istream& in);

}  // namespace tickflock::storage
