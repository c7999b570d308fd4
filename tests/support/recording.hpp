#pragma once

#include <unistd.h>

#include <cstdio>

#include "server/host/storage/recorder.hpp"
#include "server/testing/internals.hpp"
#include "tests/support/scenes.hpp"

namespace tickflock::testing {

/// A file of this test's own, which is removed with this.
struct RecordedFile {
  /// Records the scene's `main`, which must not have ticked, until `play` returns or the game throws. The room is then
  /// gone.
  RecordedFile(VirtualNetwork& scene, const std::function<void()>& play, const host::RoomState* saved = nullptr) {
    auto& inside = internals(scene);
    storage::DiskWatch disk(inside.counters);
    storage::Recorder recorder({path}, *inside.game.schema, inside.options.settings, {}, disk, inside.counters);
    inside.room->observe(recorder.observer(*inside.room, saved));
    const bool failed = error_of(play) != "no error";
    inside.room->close({failed ? Reason::room_failed : Reason::stopping, ""});
    inside.room.reset();
  }
  RecordedFile(const RecordedFile&) = delete;
  RecordedFile& operator=(const RecordedFile&) = delete;
  ~RecordedFile() { static_cast<void>(std::remove(path.c_str())); }

  const std::string path = ::testing::TempDir() + "tickflock-recording-" + std::to_string(getpid());
};

}  // namespace tickflock::testing
