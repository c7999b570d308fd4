#pragma once

#include <deque>

#include "server/host/storage/journal.hpp"
#include "server/host/storage/recovery.hpp"
#include "server/testing/internals.hpp"
#include "tests/support/memory_folder.hpp"

namespace tickflock::testing {

/// Saves a fixture's `main` as a server would, in a MemoryFolder. The chores run only when a test says so.
class Journaling {
 public:
  static constexpr const char* file_name = "main.save";

  struct Options {
    storage::ConfirmAfter confirm_after = storage::ConfirmAfter::write;
    Duration interval = std::chrono::milliseconds(500);
    std::size_t min_growth_bytes = std::size_t{64} * 1024;
    std::uint64_t seed = 1;
  };

  /// Opens the room afresh.
  Journaling(VirtualNetwork& scene, const Options& options);
  Journaling(const Journaling&) = delete;
  Journaling& operator=(const Journaling&) = delete;
  ~Journaling();

  [[nodiscard]] std::size_t chores_waiting() const { return chores_.size(); }
  void run_chore(std::size_t place = 0);
  void run_all_chores();
  /// With all the chores after each.
  void tick(unsigned count = 1);
  /// Ends the process, with all that it had not written or sent, and starts another on the same folder.
  void restart();
  /// Closes the room as at SIGTERM, and does the chores.
  void stop();

  /// What the next start would make of such a file. A rerun makes a world, so the fixture's world() is of no use
  /// afterwards, until restart().
  [[nodiscard]] storage::Recovered recover(const std::string& contents) const;
  [[nodiscard]] std::string saved() const { return folder->contents(file_name).value(); }
  /// Runs two ticks, of which the second writes a state. Says whether the memory's save is then exactly the room.
  [[nodiscard]] bool is_saved_exactly();
  [[nodiscard]] storage::SaveFile& file() const { return *file_; }
  [[nodiscard]] host::Counters& counters() const { return server_.counters; }

  std::shared_ptr<MemoryFolder> folder;
  /// That of the last restart.
  std::optional<std::string> loss;

 private:
  VirtualNetwork& scene_;
  VirtualServer& server_;
  storage::SaveFile::Host host_;
  std::shared_ptr<storage::SaveFile> file_;
  std::deque<std::pair<storage::SaveFile::Chore, std::weak_ptr<storage::SaveFile>>> chores_;
};

}  // namespace tickflock::testing
