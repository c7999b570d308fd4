// The club as a program. Its Lookup calls a backend over HTTP, and what a room has heard goes to standard output.
#include <cstdio>
#include <thread>
#include <tickflock/http_job.hpp>
#include <tickflock/server.hpp>

#include "tests/support/club_game.hpp"

namespace {

class PrintSystem final : public tickflock::ecs::ReactiveSystem<club::Game> {
 public:
  explicit PrintSystem(club::Game& game) : ReactiveSystem(game, tickflock::ecs::added<club::Heard>()) {}

 private:
  void execute(Batch lines) override {
    for (const Entity line : lines) std::printf("%s\n", line.get<club::Heard>().what.c_str());
    static_cast<void>(std::fflush(stdout));
  }
};

}  // namespace

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  tickflock::Server<club::Types> server("tickflock-club-server", "A game that is nothing but its room.");
  tickflock::HttpCall call;
  server.flags.text("--backend", call.url, "URL", "What a Lookup calls");
  server.flags.text("--method", call.method, "NAME", "How");
  server.flags.text("--backend-ca", call.ca_file, "FILE", "Whom it trusts");
  server.jobs.handle<club::Lookup>(
      [&](const club::Lookup& lookup, const tickflock::JobContext& job) {
        if (lookup.query == "stuck") std::this_thread::sleep_for(1h);
        return tickflock::call_http<club::Found>(call, lookup, job);
      },
      {.threads = 2, .max_waiting = 16, .timeout = 4s, .retry = true});
  return server.run(argc, argv, [](club::World& world) {
    club::set_up(world, {.spectators = 8});
    world.systems.add<PrintSystem>(world.game);
  });
}
