#include <arena_page.hpp>
#include <tickflock/server.hpp>

#include "database.hpp"
#include "game.hpp"

int main(int argc, char** argv) {
  tickflock::Server<arena::Types> server("arena-server", "A top-down shooter.");
  server.page = arena_page();

  arena::Database database;
  server.flags.text("--database", database.file, "FILE", "Where SQLite keeps the wins; it is made when first needed");
  server.jobs.handle<arena::CountWins>(
      [&](const arena::CountWins& request, const tickflock::JobContext& job) {
        return database.count_wins(request, job.key);
      },
      {.threads = 1, .retry = true});
  return server.run(argc, argv, arena::set_up);
}
