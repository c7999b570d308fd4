#pragma once

#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/host/storage/replay.hpp"

namespace tickflock::host {

/// One room of a recording, from its opening to its end.
struct RecordedRoom {
  /// Where a frame is in the file, and the last tick that it mentions.
  struct Frame {
    storage::FrameReader::Place place;
    Tick last_tick;
  };
  struct Player {
    std::string account;
    /// They were in the room from the first of these ticks until just before the second.
    Tick came = 0;
    std::optional<Tick> left = std::nullopt;

    [[nodiscard]] bool is_present_at(Tick tick) const { return tick >= came && (!left || tick < *left); }
  };

  /// The game knew it by `recorded_name`. If that was opened more than once, the later rooms are "NAME-2" and so on.
  std::string name, recorded_name;
  Tick first_tick = 0, last_tick = 0;
  Frame opening;
  /// Those that have ticks.
  std::vector<Frame> frames = {};
  std::map<PlayerId, Player> players = {};
  std::uint64_t input_count = 0;
};

/// A recording that has been read through once, so that any part of it can be found again. Any thread may use it.
class RecordingIndex {
 public:
  /// Throws BadFile, with the file's name in front, and std::system_error.
  RecordingIndex(const std::string& path, const detail::GameDefinition& game);

  [[nodiscard]] const storage::RecordingHead& head() const { return *head_; }
  /// By the names that they are watched under.
  [[nodiscard]] const std::map<std::string, RecordedRoom, std::less<>>& rooms() const { return rooms_; }
  [[nodiscard]] PlayerId first_onlooker() const;
  [[nodiscard]] bool is_cut_off() const { return is_cut_off_; }

  /// Makes a join into one that watches a recorded room, or says why it cannot be.
  [[nodiscard]] std::optional<Goodbye> direct(JoinRequest& request) const;
  /// Throws BadFile if the file has changed.
  [[nodiscard]] storage::Buffer read(const RecordedRoom::Frame& frame) const;

 private:
  void read_all(const detail::GameDefinition& game);
  RecordedRoom& add_room(const stored::Opening& opening, storage::FrameReader::Place place);
  void note_tick(RecordedRoom& room, const stored::Tick& tick);

  mutable std::mutex mutex_;
  std::ifstream file_;
  mutable std::optional<storage::FrameReader> reader_;
  std::optional<storage::RecordingHead> head_;
  std::map<std::string, RecordedRoom, std::less<>> rooms_;
  /// For each recorded name, the last number that was put after it.
  std::map<std::string, std::uint64_t> last_numbers_;
  PlayerId last_player_ = 0;
  bool is_cut_off_ = false;
};

}  // namespace tickflock::host
