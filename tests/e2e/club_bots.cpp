// Bots that only join the club, and print what its operator announces.
#include <club.hpp>
#include <cstdio>
#include <tickflock/bots.hpp>

namespace {

class Guest final : public tickflock::Behaviour {
  void start(tickflock::Client& client) override {
    client
        .on_announcement(
            [](std::string_view text) { std::fprintf(stderr, "announced: %s\n", std::string(text).c_str()); })
        .detach();
  }
  void play(tickflock::Client& /*client*/, double /*seconds*/) override {}
};

}  // namespace

int main(int argc, char** argv) {
  const tickflock::Bots bots("tickflock-club-bots", "Joins the club.", club::Types::schema());
  return bots.run(argc, argv, [](std::size_t, tickflock::Random) { return std::make_unique<Guest>(); });
}
