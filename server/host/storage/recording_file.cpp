#include "server/host/storage/recording_file.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <charconv>

#include "server/os/threads.hpp"

namespace tickflock::storage {
namespace {

namespace fs = std::filesystem;

/// One frame may pass it, since a room's starting state can be larger.
constexpr std::uint64_t max_queued_bytes = std::uint64_t{256} << 20U;

void keep_aside(const fs::path& path) {
  std::string magic(recording_format.magic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), static_cast<std::streamsize>(magic.size()));
  if (magic != recording_format.magic)
    throw std::runtime_error(path.string() + ": it exists and is not a recording; choose another name for --record");
  std::uint64_t last = 0;
  for (const fs::path& other : fs::directory_iterator(fs::absolute(path).parent_path())) {
    const std::string suffix = other.extension();
    if (other.stem() != path.filename() || suffix.empty()) continue;
    std::uint32_t number = 0;
    std::from_chars(suffix.data() + 1, suffix.data() + suffix.size(), number);
    last = std::max<std::uint64_t>(last, number);
  }
  const fs::path kept = fmt::format("{}.{}", path.string(), last + 1);
  if (fs::exists(kept)) throw std::runtime_error(kept.string() + ": it is in the way of the last recording");
  if (std::rename(path.c_str(), kept.c_str()) != 0) fail_on("cannot rename", path);
  spdlog::info("the recording that was in {} is now {}", path.string(), kept.string());
}

std::unique_ptr<File> open_empty(const fs::path& path) {
  const auto open_locked = [&] {
    auto file = std::make_unique<File>(path, O_WRONLY | O_CREAT | O_APPEND);
    if (!file->lock()) throw std::runtime_error(path.string() + ": another server is recording to it");
    return file;
  };
  std::unique_ptr<File> file = open_locked();
  if (!fs::is_regular_file(path) || fs::is_empty(path)) return file;
  keep_aside(path);
  return open_locked();
}

}  // namespace

RecordingFile::RecordingFile(fs::path path, std::uint64_t max_bytes, DiskWatch& disk, host::Counters& counters)
    : path_(std::move(path)),
      max_bytes_(max_bytes),
      disk_(disk),
      counters_(counters),
      file_(open_empty(path_)),
      total_bytes_(sizeof(Header)),
      thread_([this] { work(); }) {}

RecordingFile::~RecordingFile() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  wake_.notify_one();
}

void RecordingFile::give_up(std::string_view reason) {
  if (stopped_.exchange(true)) return;
  ++counters_.recording_failures;
  spdlog::error("the recording in {} stops here, and play goes on: {}", path_.string(), reason);
}

void RecordingFile::append(flatbuffers::DetachedBuffer frame) {
  const std::lock_guard lock(mutex_);
  total_bytes_ += sizeof(Header) + frame.size();
  if (total_bytes_ > max_bytes_) give_up(fmt::format("it has reached --max-record-bytes {}", max_bytes_));
  if (queued_bytes_ > max_queued_bytes) give_up(fmt::format("the disk is more than {} bytes behind", max_queued_bytes));
  if (stopped_) return;
  queued_bytes_ += frame.size();
  queue_.push_back(std::move(frame));
  wake_.notify_one();
}

void RecordingFile::work() {
  os::name_thread("recorder");
  try {
    file_->write(file_header(recording_format));
    for (std::uint64_t chain = 0;;) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return closing_ || !queue_.empty(); });
      if (queue_.empty()) break;
      const flatbuffers::DetachedBuffer frame = std::move(queue_.front());
      queue_.pop_front();
      queued_bytes_ -= frame.size();
      lock.unlock();
      const Bytes bytes(frame.data(), frame.size());
      const DiskWatch::Wait wait(disk_, path_);
      file_->write(frame_header(bytes, chain));
      file_->write(bytes);
    }
    const DiskWatch::Wait wait(disk_, path_);
    file_->sync();
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

}  // namespace tickflock::storage
