#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "server/host/room/room.hpp"
#include "server/host/storage/recording_file.hpp"

namespace tickflock::storage {

/// A game's own flags, by name.
using FlagValues = std::map<std::string, std::string>;

/// The version, compiler and processor of this program.
std::string describe_build();

/// Writes all that a server's rooms would need to run again. It must outlive them.
class Recorder {
 public:
  struct Options {
    std::string file;
    std::uint64_t max_bytes = std::uint64_t{16} << 30U;
  };

  Recorder(const Options& options, const Schema& schema, const RoomSettings& settings, const FlagValues& flags,
           DiskWatch& disk, host::Counters& counters);
  /// Marks the file as complete.
  ~Recorder();

  /// For a room that has not ticked yet, and was opened from `saved` if that is not null. From any thread.
  [[nodiscard]] std::unique_ptr<host::Room::Observer> observer(const host::Room& room, const host::RoomState* saved);

 private:
  RecordingFile file_;
  std::atomic<std::uint64_t> rooms_ = 0;
};

}  // namespace tickflock::storage
