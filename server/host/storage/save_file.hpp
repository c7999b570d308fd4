#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "server/host/room/counters.hpp"
#include "server/host/room/embargo.hpp"
#include "server/host/storage/folder.hpp"
#include "server/host/storage/save_format.hpp"
#include "server/host/storage/save_frames.hpp"

namespace tickflock::storage {

using host::Mark;

/// What a client is confirmed outlasts the process after a write, and a loss of power after a flush.
enum class ConfirmAfter : std::uint8_t { write, flush };

/// One room's save, in memory and on the disk. The room adds frames and never waits. All else is done in *chores*,
/// which other threads run.
///
/// The memory always has a whole save: a base, and the steps since. The file follows it:
///
///     append   adds new steps to the file, and then lets the room's packets go
///     compact  merges the steps in memory into a new base
///     upkeep   writes a *draft* that starts with that base, and flushes it; or flushes or deletes the file
///     append   adds what has come meanwhile to the draft, and renames that over the file
///
/// So a crash finds a whole save at every moment, and confirmations go on while a large world is written. Whatever goes
/// wrong with the file, the remedy is another draft, for which the room does nothing.
class SaveFile : public std::enable_shared_from_this<SaveFile> {
 public:
  enum class Chore : std::uint8_t { append, compact, upkeep };

  /// What all of a server's files share. It must outlive them.
  struct Host {
    const Schema& schema;
    host::Counters& counters;
    ConfirmAfter confirm_after = ConfirmAfter::write;
    /// The folder to make files in now. It may block or throw.
    std::function<std::shared_ptr<Folder>()> folder;
    /// Has run() called later. An append must not have to wait behind other kinds of chore.
    std::function<void(Chore, std::weak_ptr<SaveFile>)> post;
    /// The room has closed, and no chore is left.
    std::function<void(const std::string& room)> on_done = [](const std::string&) {};
    /// A small world's file may grow by this much, since each draft costs a flush whatever its size.
    std::size_t min_growth_bytes = std::size_t{64} * 1024;
    /// How long news may stay unflushed. It counts as at least 1 s, and at most 5.
    std::atomic<Duration> flush_interval{};
  };

  /// A base or a step.
  struct Frame {
    Buffer bytes = {};
    bool is_state = false;
    /// It says more than that time has passed.
    bool has_news = false;
    /// For a state, how many the world has.
    std::size_t entities = 0;
    Mark mark = 0;
  };

  struct Status {
    /// What the disk has, in the sense of `confirm_after`.
    Mark safe = 0;
    bool cannot_write = false;
    /// It has given up on what it had, and can only begin() again.
    bool wants_base = false;
    bool wants_state = false;
    /// Compaction is far behind, so a state that can wait should.
    bool is_crowded = false;
  };

  SaveFile(const Host& host, std::string room, std::string name);
  SaveFile(const SaveFile&) = delete;
  SaveFile& operator=(const SaveFile&) = delete;
  ~SaveFile();

  // For one room after another, in this order.

  void open(bool has_file);
  /// Starts afresh from a base. Until then the file is left alone.
  Mark begin(Frame base, std::shared_ptr<host::Embargo> embargo);
  Mark add(Frame step);
  /// Has the steps so far written. Until then they wait, so that several can share a write.
  void hurry();
  /// In every tick.
  Status poll(Time now);
  /// A base that has all that was added. A room ends with this, so that its file has no end that could be taken for
  /// torn.
  void finish(Frame base);
  /// Nothing more is written, and the file stays as it is.
  void give_up(const std::string& reason);
  /// The room has closed. The rest is written, or else the file is deleted.
  void close(bool deletes);

  // From any thread.

  void run(Chore chore);
  /// Has a state written after the next tick, and the file checked and flushed.
  void save_soon();
  /// Nothing unless the memory has a save, which is then at least as new as the file.
  [[nodiscard]] std::optional<SavedRoom> read_memory() const;
  /// The file is that of a room that has ended.
  [[nodiscard]] bool is_deleting() const;
  [[nodiscard]] bool is_closed() const;
  [[nodiscard]] bool is_done() const;
  /// Why the disk does not have all that was added; empty if it does.
  [[nodiscard]] std::string why_unsaved() const;

 private:
  using Shared = std::shared_ptr<const Frame>;
  using Lock = std::unique_lock<std::mutex>;

  /// The file or the draft.
  struct Target {
    /// The one that it starts with.
    std::weak_ptr<const Frame> base;
    std::vector<Shared> waiting;
    std::size_t waiting_bytes = 0;
    /// For the chore that writes it.
    std::shared_ptr<Folder> folder;
    std::optional<SaveFramer> framer;
    /// As of the last such chore.
    std::uint64_t size = 0, flushed = 0;
    Mark mark = 0;
    bool is_given_up = false;
  };

  [[nodiscard]] SavedRoom read(const Frame& base, const std::deque<Shared>& steps) const;

  // With the lock held. A chore lets go of it while it works.
  [[nodiscard]] bool is_due(Chore chore) const;
  [[nodiscard]] bool is_finished() const;
  [[nodiscard]] bool needs_draft() const;
  [[nodiscard]] bool is_flushed() const;
  [[nodiscard]] std::size_t max_backlog_bytes() const;
  void weigh();
  void schedule();
  void end_turn(Lock& lock);
  void set_base(Shared base);
  void forget_all();
  void give_up_draft();
  void report(const std::string& error);
  void confirm(Mark mark, Lock& lock);
  /// Sends or drops what an embargo still holds, for which no write will come.
  void dismiss(std::shared_ptr<host::Embargo>& embargo) const;

  void append(Lock& lock);
  void put_draft_in_place(Lock& lock);
  /// Returns what went wrong, if anything did.
  std::string write_waiting(Target& target, const std::string& name, Lock& lock);
  void compact(Lock& lock);
  void write_draft(Lock& lock);
  void discard_draft(Lock& lock);
  void flush(Lock& lock);
  void remove(Lock& lock);

  const Host& host_;
  const std::string room_, name_, draft_name_;

  mutable std::mutex mutex_;
  /// The second is an earlier room's, whose last packets wait for this one's base.
  std::shared_ptr<host::Embargo> embargo_, earlier_embargo_;
  /// Null while there is nothing to write.
  Shared base_;
  std::deque<Shared> steps_;
  std::size_t steps_bytes_ = 0;
  /// The newest of the steps that is one, or null.
  Shared last_state_;
  /// The memory needs compacting; and that is far behind.
  bool is_too_long_ = false, is_crowded_ = false;
  Mark last_mark_ = 0, safe_mark_ = 0;
  /// Null while there is none that can be added to.
  std::shared_ptr<Target> file_, draft_;

  enum class Phase : std::uint8_t { idle, posted, running };
  std::array<Phase, 3> chores_{};
  bool is_closed_ = false, is_deleting_ = false, may_have_file_ = false;
  bool is_asked_for_state_ = false, is_flush_due_ = false, has_unflushed_news_ = false, may_try_draft_ = true;
  bool is_append_due_ = false;
  /// Since when nothing has been flushed, and no draft has been tried. poll() starts both.
  std::optional<Time> unflushed_since_, failed_since_;
  std::string error_;
};

}  // namespace tickflock::storage
