#pragma once

#include <map>

#include "server/host/storage/world_format.hpp"

// Sessions as a save holds them. The readers throw BadFile.
namespace tickflock::storage {

flatbuffers::Offset<stored::Session> write_session(Builder& builder, const host::SessionState& session);
host::SessionState read_session(const stored::Session& from, const Translation& translation);

using Sessions = std::map<PlayerId, host::SessionState>;

/// What one step says of a room's sessions.
class SessionChanges {
 public:
  SessionChanges(const stored::Step& from, const Translation& translation);

  void apply_to(Sessions& sessions) const;

 private:
  struct Progress {
    PlayerId player;
    std::uint64_t last_command, notices_delivered, uncommon_notices;
    bool told_dropped, is_on_its_way_out;
    std::vector<Buffer> new_notices;
  };

  std::vector<host::SessionState> whole_;
  std::vector<Progress> progress_;
  std::vector<PlayerId> ended_;
};

}  // namespace tickflock::storage
