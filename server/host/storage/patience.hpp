#pragma once

#include <deque>
#include <string>

#include "server/host/storage/save_file.hpp"

namespace tickflock::storage {

/// Decides how long a room's packets wait for the disk, and keeps the alarm raised for as long as the disk is behind.
class Patience {
 public:
  Patience(std::string room, ConfirmAfter confirm_after, host::Embargo& embargo, host::Counters& counters)
      : room_(std::move(room)), confirm_after_(confirm_after), embargo_(embargo), counters_(counters) {}
  Patience(const Patience&) = delete;
  Patience& operator=(const Patience&) = delete;
  ~Patience() { counters_.saves_behind -= is_behind_ ? 1 : 0; }

  /// The disk has been asked for steps up to this mark, of this size.
  void expect(Mark mark, std::size_t bytes);
  /// In every tick, before that. A wait counts from then, since the tick that began it may itself have taken long.
  void review(const SaveFile::Status& status, Time now);

 private:
  struct Expected {
    Mark mark;
    Time deadline;
  };

  void start_waiting(Time now);
  void raise_alarm();

  std::string room_;
  ConfirmAfter confirm_after_;
  host::Embargo& embargo_;
  host::Counters& counters_;
  std::deque<Expected> expected_;
  /// Asked for since the last review; 0 if none.
  Mark new_mark_ = 0;
  std::size_t new_bytes_ = 0;
  bool is_behind_ = false, is_late_ = false;
  /// When the disk was last late, and what it had been handed by then.
  Time last_late_;
  Mark late_mark_ = 0;
};

}  // namespace tickflock::storage
