#include <unistd.h>

#include <fstream>

#include "server/host/storage/replay.hpp"
#include "server/testing/internals.hpp"
#include "tests/matches/support.hpp"

namespace tickflock::testing {
namespace {

class JobsTest : public ::testing::Test {
 protected:
  void handle_lookups(const JobSettings& settings = {}) {
    club.jobs.handle<club::Lookup>(
        [this](const club::Lookup& lookup, const JobContext& job) {
          keys.push_back(job.key);
          if (lookup.query == "bad") throw std::runtime_error("no such row");
          return club::Found{static_cast<std::int32_t>(lookup.query.size()), {}};
        },
        settings);
  }

  Club club{{.claims = true, .drops = true, .round_trips = true}};
  std::vector<std::string> keys;
};

TEST_F(JobsTest, AResultOrAFailureComesOnceWithItsRequest) {
  handle_lookups();
  club.world().start_job(club::Lookup{"four"}, 7);
  club.world().start_job(club::Lookup{"bad"});
  club.world().start_job(club::Jot{});
  club.run(1s);
  club.jobs.handle<club::Jot>([](const club::Jot&, const JobContext&) {});
  club.world().start_job(club::Jot{});
  club.run(20s);
  EXPECT_THAT(club.heard(), ElementsAre("0 jot failed: the server has no function for this job", "7 four done 4",
                                        "0 bad failed: no such row", "0 jot done"));
}

TEST_F(JobsTest, WhatCouldNotBeReadBackWholeIsRefused) {
  EXPECT_THROW(club.world().start_job(club::Lookup{std::string(2 << 20, 'x')}), std::length_error);
  club.jobs.handle<club::Jot>(
      [](const club::Jot&, const JobContext&) { return club::Found{1, std::vector(6, std::string(50'000, 'x'))}; });
  club.world().start_job(club::Jot{});
  club.run(1s);
  EXPECT_THAT(club.heard(), ElementsAre(HasSubstr("jot failed: this Found is too large for a job")));
}

TEST_F(JobsTest, ABackendThatHangsGivesTimeOutsAndAFullQueueFailsAtOnce) {
  handle_lookups({.threads = 1, .max_waiting = 1, .timeout = 2s});
  club.job_time = 5s;
  for (const char* query : {"a", "b", "c"}) club.world().start_job(club::Lookup{query});
  club.run(1900ms);
  EXPECT_THAT(club.heard(), ElementsAre("0 c failed: 1 such jobs are waiting already"));
  club.run(10s);
  EXPECT_THAT(club.heard(), ElementsAre(::testing::_, "0 a timed out", "0 b timed out"));
}

TEST_F(JobsTest, ARoomStaysForAJobWhosePlayerHasLeft) {
  handle_lookups();
  club.job_time = 3s;
  club.join({.room = "den", .join_options = {{"query", "ada"}}}).client->leave();
  club.run(2s);
  EXPECT_THAT(club.heard("den"), Contains("1 left"));
  club.run(2s);
  EXPECT_EQ(keys.size(), 1);
  EXPECT_THAT(club.rooms(), ElementsAre("main"));
}

TEST_F(JobsTest, OneThatACrashInterruptedIsReported) {
  handle_lookups();
  club.world().start_job(club::Lookup{"pay"});
  club.tick();
  club.restart(club.save());
  club.run(1s);
  EXPECT_THAT(club.heard(), ElementsAre("0 pay interrupted"));
  EXPECT_THAT(keys, ElementsAre());
}

TEST_F(JobsTest, OrItIsRunAgainWithTheSameKeyThoughNobodyComesBack) {
  handle_lookups({.retry = true});
  club.join({.room = "den", .join_options = {{"query", "pay"}}}).frozen = true;
  const auto saves = club.save_all();
  club.run(1s);
  club.restart_all(saves);
  club.run(1s);
  EXPECT_THAT(club.heard("den"), Contains("1 pay done 3"));
  club.world("den").start_job(club::Lookup{"pay"});
  club.run(1s);
  ASSERT_EQ(keys.size(), 3);
  EXPECT_EQ(keys[0], keys[1]);
  EXPECT_NE(keys[1], keys[2]);
}

TEST_F(JobsTest, AReplayHasEverythingThatARoomHeardAndCallsNothing) {
  const std::string path = ::testing::TempDir() + "tickflock-match-" + std::to_string(getpid());
  handle_lookups({.timeout = 1s});
  auto& inside = internals(club);
  {
    storage::DiskWatch disk(inside.counters);
    storage::Recorder recorder({path}, club::Types::schema(), inside.options.settings, {}, disk, inside.counters);
    inside.on_open = [&](host::Room& room, const host::RoomState* saved) {
      room.observe(recorder.observer(room, saved));
    };
    const auto join = [&](const std::string& query) -> Player& {
      return club.join(
          {.token = club.token({.account = query, .claims = {{"tier", "gold"}}}),
           .match = {{.options = {{"seats", "6"}, {"match_ticks", "90"}}, .party = "all", .party_size = 4}},
           .join_options = {{"query", query}}},
          bad_link);
    };
    const std::string room = room_of(join("good"));
    join("bad").path->blackout = true;
    club.run(1s);
    club.job_time = 2s;
    join("slow");
    club.run(7s);
    club.job_time = 1h;
    club.connect({.room = room, .join_options = {{"query", "lost"}}});
    club.tick(3);
    const auto close_all = [&] {
      for (const auto& [name, other] : inside.others) other->close({Reason::stopping, "", true});
    };
    const auto saves = club.save_all();
    close_all();
    club.restart_all(saves);
    club.run(8s);
    EXPECT_THAT(club.heard(room), ::testing::IsSupersetOf({"1 good done 4", "2 bad failed: no such row", "2 dropped",
                                                           "3 slow timed out", "4 lost interrupted", "1 resumed"}));
    close_all();
    inside.room->close({Reason::stopping, ""});
  }
  const std::size_t calls = keys.size();
  std::ifstream file(path, std::ios::binary);
  const storage::ReplayResult result = storage::replay(file, inside.game, [](const auto&) {});
  std::filesystem::remove(path);
  EXPECT_EQ(result.difference, std::nullopt);
  EXPECT_THAT(result.notes, ElementsAre());
  EXPECT_EQ(result.rooms, 3);
  EXPECT_GT(result.checksums, 600);
  EXPECT_EQ(keys.size(), calls);
}

TEST_F(JobsTest, ThoseOfARoomThatIsGoneAreAskedToStop) {
  handle_lookups();
  club.world().start_job(club::Lookup{"late"});
  club.tick();
  auto& inside = internals(club);
  inside.room = std::make_unique<host::Room>(inside.game, RoomSettings(), host::Room::Start{"main"}, inside.counters);
  club.run(1s);
  EXPECT_THAT(keys, ElementsAre());
}

}  // namespace
}  // namespace tickflock::testing
