// Seeded runs in which anything may happen to rooms and their players, in any order and on bad links.
#include <set>
#include <sstream>

#include "tests/matches/support.hpp"

namespace tickflock::testing {
namespace {

class Churn {
 public:
  explicit Churn(std::uint64_t seed)
      : club_({.second_login = SecondLogin::take_over, .drops = true}, {.settings = {.seed = seed}}), random_(seed) {
    club_.job_time = 700ms;
    club_.jobs.handle<club::Lookup>([](const club::Lookup&, const JobContext&) { return club::Found{1, {}}; },
                                    {.retry = true});
  }

  void step() {
    const std::vector<std::string> rooms = club_.rooms();
    club::World& world = club_.world(rooms[below(rooms.size())]);
    const auto someone = static_cast<PlayerId>(1 + below(5));
    const std::size_t chance = below(100);
    if (chance < 35 || players_.empty())
      ask_for_match(1 + below(3));
    else if (chance < 45)
      any_player().client->leave();
    else if (chance < 60)
      any_player().path->blackout = below(2) == 0;
    else if (chance < 68)
      world.kick(someone, "out");
    else if (chance < 76)
      world.lock();
    else if (chance < 84)
      world.unlock();
    else if (chance < 94)
      world.send_to_room({someone, someone + 1}, {});
    else if (chance < 97)
      world.close("over");
    else
      club_.restart_all(club_.save_all());
    club_.tick(below(2) == 0 ? 1 : below(60));
    for (const std::string& room : club_.rooms()) check_story(room, JobsAre::running);
  }

  /// Once the links are back, each client is closed or has a seat of its own. Once all have left, no room remains.
  void settle() {
    for (const Player* player : players_) player->path->blackout = false;
    club_.run(45s);
    for (const Player* player : players_) {
      if (player->client->state() == State::closed) continue;
      ASSERT_TRUE(club_.converge(*player)) << club_.difference(*player->client);
      EXPECT_TRUE(seats_.emplace(room_of(*player), player->client->welcome().player).second);
    }
    for (const std::string& room : club_.rooms()) check_story(room, JobsAre::ended);
    for (const Player* player : players_) player->client->leave();
    EXPECT_TRUE(club_.run_until([&] { return club_.rooms().size() == 1; }, 120s));
  }

  [[nodiscard]] std::size_t stayed() const { return seats_.size(); }

 private:
  enum class JobsAre : std::uint8_t { running, ended };

  std::size_t below(std::size_t limit) { return random_.below(static_cast<std::uint32_t>(limit)); }
  Player& any_player() { return *players_[below(players_.size())]; }

  void ask_for_match(std::size_t party_size) {
    Matchmaking match;
    if (party_size > 1)
      match = {.party = std::to_string(players_.size()), .party_size = static_cast<unsigned>(party_size)};
    for (std::size_t member = 0; member < party_size; ++member) {
      const std::string token = club_.token({"a" + std::to_string(below(30))});
      players_.push_back(&club_.connect({.token = token, .match = match, .join_options = {{"query", "q"}}}, bad_link));
    }
  }

  /// What the room's game has heard makes sense for each player, and never had more players than seats.
  void check_story(const std::string& room, JobsAre jobs) const {
    static const std::set<std::pair<std::string, std::string>> may_follow{
        {"", "joined"},      {"joined", "dropped"},  {"joined", "left"}, {"dropped", "resumed"},
        {"dropped", "left"}, {"resumed", "dropped"}, {"resumed", "left"}};
    std::map<std::string, std::string> last_heard;
    std::set<std::string> seated;
    std::set<std::string> running;
    for (const std::string& line : club_.heard(room)) {
      std::string player;
      std::string what;
      std::istringstream(line) >> player >> what;
      if (what == "q") {
        ASSERT_EQ(running.erase(player), 1) << room << ": " << line;
        continue;
      }
      ASSERT_TRUE(may_follow.contains({std::exchange(last_heard[player], what), what})) << room << ": " << line;
      if (what == "joined") running.insert(*seated.insert(player).first);
      if (what == "left") seated.erase(player);
      ASSERT_LE(seated.size(), club::Setup{}.seats) << room;
    }
    EXPECT_TRUE(jobs == JobsAre::running || running.empty()) << room;
  }

  Club club_;
  Random random_;
  std::vector<Player*> players_;
  std::set<std::pair<std::string, PlayerId>> seats_;
};

TEST(MatchChurn, SeatsSessionsAndJobsAddUpWhateverHappens) {
  std::size_t stayed = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Churn churn(seed);
    for (int step = 0; step < 60 && !HasFailure(); ++step) churn.step();
    churn.settle();
    if (HasFailure()) return;
    stayed += churn.stayed();
  }
  EXPECT_GT(stayed, 100);
}

}  // namespace
}  // namespace tickflock::testing
