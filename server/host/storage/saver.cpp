#include "server/host/storage/saver.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "server/host/storage/translation.hpp"

namespace tickflock::storage {
namespace {

using namespace std::chrono_literals;

/// They mostly wait for the disk, which takes several rooms' files in one flush.
constexpr unsigned writing_threads = 8;
/// With the usual interval and a tick, this keeps a save within a second of its room.
constexpr auto max_delay = 450ms;

}  // namespace

class Saver::RoomWatcher final : public host::Room::Watcher {
 public:
  RoomWatcher(Saver& saver, std::string room) : saver_(saver), room_(std::move(room)) {}

  void ticked(const host::Room& room, Time now) override {
    if (now < next_) return;
    if (!due_) due_ = now;
    if (!save(room, false)) return;
    next_ = now + saver_.options_.interval;
    due_.reset();
  }

  void closing(const host::Room& room, Reason reason) override {
    due_ = Clock::now();
    if (reason == Reason::stopping) save(room, true);
    if (reason == Reason::no_room) saver_.submit(room_, {nullptr, *due_});
  }

 private:
  bool save(const host::Room& room, bool now) {
    State state = saver_.borrow(room_, now);
    if (!state) return false;
    room.capture(*state);
    saver_.submit(room_, {std::move(state), *due_});
    return true;
  }

  Saver& saver_;
  std::string room_;
  Time next_;
  std::optional<Time> due_;
};

Saver::Saver(Options options, const Schema& schema, host::Counters& counters)
    : options_(std::move(options)), schema_(schema), counters_(counters), folder_(options_.folder) {
  for (const std::string& room : folder_.rooms()) {
    const Shelf& shelf = shelves_[room] = {.loaded = read(room), .saved = true};
    if (!shelf.loaded->sessions.empty()) rooms_with_players_.push_back(room);
  }
  folder_.remove_leftovers();
  for (unsigned count = 0; count < writing_threads; ++count) threads_.emplace_back([this] { work(); });
}

Saver::~Saver() { stop(); }

Saver::State Saver::read(const std::string& room) const {
  std::set<std::string> discarded;
  State state = read_file(folder_.save_file(room), [&](std::istream& in) {
    try {
      return std::make_unique<host::RoomState>(read_save(in, schema_, options_.discard_unknown ? &discarded : nullptr));
    } catch (const UnknownValue& error) {
      throw BadFile(std::string(error.what()) + "; to open it without that, for good, give --discard-unknown");
    }
  });
  if (!discarded.empty()) spdlog::warn("room {}: discarded from its save: {}", room, fmt::join(discarded, ", "));
  return state;
}

std::string Saver::identity(const std::function<std::string()>& generate) {
  if (std::filesystem::exists(folder_.identity_file())) return read_file(folder_.identity_file(), read_identity);
  std::string pem = unstored_identity_ = generate();
  store_identity();
  return pem;
}

void Saver::store_identity() {
  const std::lock_guard lock(identity_mutex_);
  if (unstored_identity_.empty()) return;
  try {
    DataDir::replace(folder_.identity_file(), write_identity(unstored_identity_));
    folder_.sync();
    unstored_identity_.clear();
  } catch (const std::exception& error) {
    if (std::exchange(identity_error_, error.what()) != error.what())
      spdlog::error("the certificate is not saved yet: {}", error.what());
  }
}

std::unique_ptr<host::RoomState> Saver::load(const std::string& room) {
  {
    const std::lock_guard lock(mutex_);
    const auto shelf = shelves_.find(room);
    if (shelf == shelves_.end() || !shelf->second.saved) return nullptr;
    if (shelf->second.loaded) return std::move(shelf->second.loaded);
  }
  if (!std::filesystem::exists(folder_.save_file(room))) return nullptr;
  State state = read(room);
  // They were told that their sessions had ended, or they would send again the command that closed the room.
  for (const host::SessionState& session : std::exchange(state->sessions, {}))
    state->inputs.add(detail::InputQueue::Kind::left, {session.player, ++state->last_arrival, 0});
  return state;
}

std::unique_ptr<host::Room::Watcher> Saver::watcher(const std::string& room) {
  return std::make_unique<RoomWatcher>(*this, room);
}

Saver::State Saver::borrow(const std::string& room, bool now) {
  const std::lock_guard lock(mutex_);
  Shelf& shelf = shelves_[room];
  if (!now && (shelf.waiting || shelf.writing)) return nullptr;
  return shelf.spare ? std::move(shelf.spare) : std::make_unique<host::RoomState>();
}

void Saver::submit(const std::string& room, Job job) {
  const std::lock_guard lock(mutex_);
  Shelf& shelf = shelves_[room];
  if (!shelf.waiting && !shelf.writing) queue_.push_back(room);
  if (!job.state) shelf.saved = false;
  shelf.waiting = std::move(job);
  wake_.notify_one();
}

void Saver::work() {
  pthread_setname_np(pthread_self(), "saver");
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const std::string room = std::move(queue_.front());
    queue_.pop_front();
    carry_out(room, lock);
  }
}

void Saver::carry_out(const std::string& room, std::unique_lock<std::mutex>& lock) {
  Shelf& shelf = shelves_.at(room);
  Job job = *std::exchange(shelf.waiting, std::nullopt);
  shelf.writing = true;
  lock.unlock();
  std::string error;
  try {
    if (job.state) {
      DataDir::replace(folder_.save_file(room), write_save(*job.state, schema_));
      store_identity();
    } else if (std::filesystem::remove(folder_.save_file(room))) {
      spdlog::info("room {}: its last session has ended, so its save is deleted", room);
    }
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  lock.lock();
  shelf.writing = false;
  const bool to_be_deleted = shelf.waiting && !shelf.waiting->state;
  if (job.state && error.empty() && !to_be_deleted) shelf.saved = true;
  report(room, shelf, job, std::move(error));
  if (shelf.waiting) {
    queue_.push_back(room);
  } else if (job.state) {
    shelf.spare = std::move(job.state);
  } else {
    shelves_.erase(room);
  }
}

// A failure is logged when it begins and when it ends, and counted in between.
void Saver::report(const std::string& room, Shelf& shelf, const Job& job, std::string error) {
  if (!error.empty()) {
    ++counters_.save_failures;
    if (error != shelf.error)
      spdlog::error("room {}: {}: {}", room, job.state ? "not saved, and play goes on" : "its save is left behind",
                    error);
  } else if (job.state) {
    ++counters_.saves;
    if (!shelf.error.empty()) spdlog::info("room {}: saving works again", room);
    if (const Duration delay = Clock::now() - job.due; delay > max_delay) {
      ++counters_.late_saves;
      spdlog::warn("room {}: a save took {:.1f} s, which a crash would add to its loss", room, to_seconds(delay));
    }
  }
  shelf.error = std::move(error);
}

void Saver::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  threads_.clear();
}

void Saver::finish() {
  stop();
  for (const auto& [room, shelf] : shelves_) {
    if (!shelf.error.empty())
      throw std::runtime_error("the room " + room + " is not saved as it ended: " + shelf.error);
  }
  folder_.sync();
}

}  // namespace tickflock::storage
