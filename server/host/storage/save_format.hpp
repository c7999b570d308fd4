#pragma once

#include <istream>
#include <set>
#include <string>
#include <tickflock/schema.hpp>

#include "server/host/room/state.hpp"
#include "server/host/storage/session_format.hpp"

// The files of a data folder, as bytes. The readers throw BadFile.
namespace tickflock::storage {

/// A tick that followed a save's last state, and has to be run again.
struct SavedTick {
  Tick tick, shown_until;
  PlayerId last_player;
  std::uint64_t last_arrival, checksum;
  SessionChanges sessions;
  detail::InputQueue inputs = {};
  /// Why the game cannot be given those inputs any more.
  std::optional<std::string> problem = std::nullopt;
};

/// All that a save holds. recover() makes one state of it.
struct SavedRoom {
  /// Gives a copy of the state's sessions what the first `count` ticks say of them.
  void bring_sessions_to(std::size_t count, host::RoomState& target) const;
  [[nodiscard]] std::vector<host::SessionState> newest_sessions() const;

  host::RoomState state;
  std::vector<SavedTick> ticks = {};
  /// That of the game that wrote it.
  Buffer schema;
  std::size_t torn_bytes = 0;
};

/// How many ticks after a step's own clients may have been sent.
inline std::uint8_t lease_of(Tick tick, Tick shown_until) {
  return static_cast<std::uint8_t>(std::max(tick, shown_until) - tick);
}

/// A save's first frame. Throws std::length_error if the room is too large for one.
Buffer write_base(const host::RoomState& state, const Schema& schema);
/// A whole file with only that frame.
std::string write_save(const host::RoomState& state, const Schema& schema);
/// Gives it in the terms of `schema`, whichever it was written with. For `discarded`, see Translation.
SavedRoom read_save(std::istream& in, const Schema& schema, std::set<std::string>* discarded = nullptr);
SavedRoom read_save(Bytes base, std::span<const Bytes> frames, const Schema& schema,
                    std::set<std::string>* discarded = nullptr);

/// The whole file.
Buffer write_identity(const std::string& pem);
std::string read_identity(std::istream& in);

}  // namespace tickflock::storage
