// The mover game, with the bugs and the bad disk that the engine has to hold up under. A room's name picks its trouble.
#include <fcntl.h>
#include <openssl/bio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <exported_page.hpp>
#include <filesystem>
#include <movers_game.hpp>
#include <thread>
#include <tickflock/server.hpp>

namespace {

using namespace std::chrono_literals;

/// A trouble that can begin and end lasts while there is a file of its name in this folder.
std::string switches;

bool is_on(const char* trouble) { return !switches.empty() && std::filesystem::exists(switches + "/" + trouble); }

void wait_out(const char* trouble) {
  while (is_on(trouble)) std::this_thread::sleep_for(10ms);
}

class TroubleSystem final : public tickflock::ecs::System {
 public:
  explicit TroubleSystem(movers::World& world) : world_(world) {}

  void initialize() override {
    if (in_room("unborn")) wait_out("unborn");
  }

  void execute() override {
    if (in_room("heavy") && is_on("heavy")) std::this_thread::sleep_for(200ms);
    if (in_room("stuck")) wait_out("stuck");
    if (in_room("doomed") && is_on("doomed") && ++ticks_ > 3) throw std::runtime_error("a bug in the game");
    if (in_room("careless")) BIO_new_file("/no/such/file", "r");  // leaves an error in OpenSSL's queue
    if (in_room("leaky") && is_on("leaky")) {
      for (int file = 0; (file = open("/dev/null", O_RDONLY)) >= 0;) leaked_.push_back(file);
    }
  }

  void teardown() override {
    for (const int file : leaked_) close(file);
    if (in_room("lingering")) wait_out("lingering");
    std::puts("torn down");
    static_cast<void>(std::fflush(stdout));
  }

 private:
  [[nodiscard]] bool in_room(const char* kind) const { return world_.room().starts_with(kind); }

  movers::World& world_;
  int ticks_ = 0;
  std::vector<int> leaked_;
};

}  // namespace

/// Takes the place of the C library's.
extern "C" int fdatasync(int descriptor) {  // NOLINT(readability-inconsistent-declaration-parameter-name)
  wait_out("disk");
  return static_cast<int>(syscall(SYS_fdatasync, descriptor));
}

int main(int argc, char** argv) {
  movers::Settings settings;
  std::string older_than_the_engines;
  tickflock::Server<movers::Types> server("troubled-server", "For the end-to-end tests.");
  server.flags.number("--scatter", settings.scatter, 0, 10'000'000, "Ownerless movers that each room starts with");
  server.flags.text("--switches", switches, "DIR", "Where the files that turn troubles on are");
  server.flags.text("--http-idle-seconds", older_than_the_engines, "TEXT", "The engine has a flag of this name too");
  server.page = exported_page();
  return server.run(argc, argv, [&](movers::World& world) {
    movers::set_up(world, settings);
    world.systems.add<TroubleSystem>(world);
  });
}
