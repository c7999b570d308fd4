#pragma once

#include <functional>
#include <span>
#include <string>
#include <tickflock/detail/typed_world.hpp>
#include <tickflock/flags.hpp>
#include <tickflock/jobs.hpp>
#include <tickflock/page.hpp>
#include <utility>

namespace tickflock {
namespace detail {

struct Program {
  std::string name, description;
  GameDefinition game;
  Flags game_flags;
  Page page;
  std::string page_policy;
  JobHandlers jobs = {};
};

/// It takes a Program's parts by reference, so that a game does not compile the code that copies them.
int run_server(const std::string& name, const std::string& description, const GameDefinition& game, const Flags& flags,
               Page page, const std::string& page_policy, const JobHandlers& jobs, std::span<char*> arguments);

}  // namespace detail

/// A game's dedicated server, with every flag, route and command of tickflock-server.
template <class Types>
class Server {
 public:
  Server(std::string name, std::string description) : name_(std::move(name)), description_(std::move(description)) {
    flags.section("Game");
  }

  /// The game's own. Like the others they can come from the environment or a file.
  Flags flags;
  /// Served on the game's port, if the game has one.
  Page page;
  /// The page's Content-Security-Policy. By default the page may run any code of its own, but loads nothing from other
  /// sites and cannot be put in a frame. An empty one sends no such header.
  std::string page_policy = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'";
  /// The functions that do the game's jobs. A replay calls none of them.
  Jobs jobs;

  /// Returns main()'s status. `set_up` adds the game's systems to each room as it opens. It may run on any thread, and
  /// for several rooms at once, so keep a room's state, indices and subscriptions in its systems.
  int run(int argc, char** argv, std::function<void(World<Types>&)> set_up) const {
    return detail::run_server(name_, description_, detail::define_game<Types>(std::move(set_up)), flags, page,
                              page_policy, detail::handlers_of(jobs), {argv, static_cast<std::size_t>(argc)});
  }

 private:
  std::string name_, description_;
};

}  // namespace tickflock
