// The bank as a program. It can note what it has flushed, so that a test can take away all else, as a loss of power
// would.
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <mutex>
#include <random>
#include <tickflock/server.hpp>

#include "tests/support/bank_game.hpp"

namespace {

namespace fs = std::filesystem;

/// It gets a link for each name in the data folder when that is flushed. A file `sizes` gets a line with the inode and
/// the size of each file that is.
std::string notes;

void note_flush(int descriptor) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  struct stat status{};
  fstat(descriptor, &status);
  if (!S_ISDIR(status.st_mode)) {
    std::ofstream(notes + "/sizes", std::ios::app) << status.st_ino << " " << status.st_size << "\n";
    return;
  }
  for (const fs::path& file : fs::directory_iterator("/proc/self/fd/" + std::to_string(descriptor))) {
    std::error_code gone;
    fs::remove(notes + "/next");
    if (file.extension() != ".unfinished") fs::create_hard_link(file, notes + "/next", gone);
    fs::rename(notes + "/next", notes / file.filename(), gone);
  }
}

}  // namespace

/// Takes the place of the C library's.
extern "C" int fdatasync(int descriptor) {  // NOLINT(readability-inconsistent-declaration-parameter-name)
  if (!notes.empty()) note_flush(descriptor);
  return static_cast<int>(syscall(SYS_fdatasync, descriptor));
}

int main(int argc, char** argv) {
  std::uint32_t ballast = 0;
  tickflock::Server<bank::Types> server("tickflock-bank-server", "A game in which nothing may be lost.");
  server.flags.text("--flush-notes", notes, "DIR", "Where to note what has been flushed");
  server.flags.number("--ballast", ballast, 0, 1'000'000, "Hidden entities that each room starts with");
  server.jobs.handle<bank::Charge>(
      [](const bank::Charge&, const tickflock::JobContext&) { return bank::Charged{std::random_device()()}; },
      {.retry = true});
  return server.run(argc, argv, [&](bank::World& world) {
    bank::set_up(world);
    for (std::uint32_t count = 0; count < ballast; ++count) world.game.create(bank::Memo{{"ballast"}});
  });
}
