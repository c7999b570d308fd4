#include "server/host/storage/replay.hpp"

#include <unistd.h>

#include <filesystem>
#include <sstream>

#include "server/host/storage/save_format.hpp"
#include "server/testing/internals.hpp"
#include "tests/server/storage/support.hpp"
#include "tests/support/movers_scene.hpp"

namespace tickflock::testing {
namespace {

using SetUp = std::function<void(movers::World&)>;

void plain(movers::World& world) { movers::set_up(world, {.scatter = 3}); }

class AtTick final : public ecs::System {
 public:
  AtTick(movers::World& world, Tick tick, SetUp action) : world_(world), tick_(tick), action_(std::move(action)) {}

  void execute() override {
    if (world_.tick() == tick_) action_(world_);
  }

 private:
  movers::World& world_;
  Tick tick_;
  SetUp action_;
};

SetUp with(Tick tick, const SetUp& action) {
  return [=](movers::World& world) {
    plain(world);
    world.systems.add<AtTick>(world, tick, action);
  };
}

void nudge(movers::World& world) {
  const auto mover = *world.game.group<movers::Mover>().begin();
  const auto [x, y] = mover.get<movers::Position>();
  mover.replace(movers::Position{std::nextafter(x, 100.0F), y});
}

void fail(movers::World& /*world*/) { throw std::runtime_error("a bug"); }

/// Two players click at random on a bad link until tick 200. With `from_save`, the recording begins at tick 100.
std::string record(const SetUp& set_up, bool from_save = false) {
  const std::string path = ::testing::TempDir() + "tickflock-recording-" + std::to_string(getpid());
  Fixture<movers::Types> scene(set_up);
  const std::array players{&scene.connect({}, bad_link), &scene.connect({}, bad_link)};
  Random random(7);
  const auto play_until = [&](Tick end) {
    for (; scene.world().tick() < end; scene.tick()) {
      const auto x = static_cast<float>(random.between(-30, 30));
      if (random.chance(0.2)) (random.chance(0.5) ? right_click : left_click)(*players.at(random.below(2)), x, -x);
    }
  };
  auto& inside = internals(scene);
  std::optional<host::RoomState> saved;
  if (from_save) {
    play_until(100);
    std::istringstream save(scene.save());
    saved = storage::read_save(save, movers::Types::schema()).state;
    inside.open_room(&*saved);
  }
  {
    storage::DiskWatch disk(inside.counters);
    storage::Recorder recorder({path}, movers::Types::schema(), inside.options.settings, {}, disk, inside.counters);
    inside.room->observe(recorder.observer(*inside.room, saved ? &*saved : nullptr));
    const bool failed = error_of([&] { play_until(from_save ? 400 : 200); }) != "no error";
    inside.room->close({failed ? Reason::room_failed : Reason::stopping, ""});
    inside.room.reset();
  }
  std::string bytes = contents_of(path);
  std::filesystem::remove(path);
  return bytes;
}

storage::ReplayResult replay(const std::string& recording, const SetUp& set_up = plain) {
  std::istringstream in(recording);
  return storage::replay(in, tickflock::detail::define_game<movers::Types>(set_up), [](const auto&) {});
}

std::string difference(const std::string& recording, const SetUp& set_up) {
  return replay(recording, set_up).difference.value_or("none");
}

TEST(Replay, MatchesAtEveryTick) {
  const storage::ReplayResult result = replay(record(plain));
  EXPECT_EQ(result.difference, std::nullopt);
  EXPECT_EQ(result.ticks, 200);
  EXPECT_EQ(result.checksums, 201);
  EXPECT_GT(result.commands, 20);
  EXPECT_FALSE(result.cut_off);
}

TEST(Replay, NamesTheTickOfTheSmallestDifference) {
  const std::string recording = record(plain);
  EXPECT_THAT(difference(recording, with(57, nudge)), HasSubstr("room main: tick 57 differs"));
  EXPECT_THAT(difference(recording, with(3, [](movers::World& world) { world.random()(); })),
              HasSubstr("tick 3 differs"));
  EXPECT_THAT(difference(recording, with(90, fail)), HasSubstr("tick 90 differs: the game throws: a bug"));
}

TEST(Replay, UsesTheRecordedStartAndSaysSoIfTheGameWouldMakeAnother) {
  const storage::ReplayResult result = replay(record(plain), [](movers::World& world) { movers::set_up(world, {}); });
  EXPECT_EQ(result.difference, std::nullopt);
  EXPECT_THAT(result.notes, ::testing::ElementsAre(HasSubstr("initialize() now makes another world")));
}

TEST(Replay, BeginsFromARestoredSave) {
  const std::string recording = record(plain, true);
  const storage::ReplayResult result = replay(recording);
  EXPECT_EQ(result.difference, std::nullopt);
  EXPECT_EQ(result.ticks, 300);
  EXPECT_GT(result.commands, 20);
  EXPECT_THAT(difference(recording, with(123, nudge)), HasSubstr("tick 123 differs"));
}

TEST(Replay, ReachesTheTickThatClosedARoom) {
  const std::string recording = record(with(80, fail));
  const storage::ReplayResult result = replay(recording, with(80, fail));
  EXPECT_EQ(result.difference, std::nullopt);
  EXPECT_THAT(result.notes, ::testing::ElementsAre("room main: tick 80 throws, as it did then: a bug"));
  EXPECT_THAT(difference(recording, plain), HasSubstr("tick 80 differs: the game threw then"));
}

TEST(Replay, ACutOffFileGoesAsFarAsItCanAndADamagedOneFails) {
  const std::string recording = record(plain);
  std::uint64_t reached = 0;
  for (std::size_t at = 0; at < recording.size(); at += 37) {
    ASSERT_THAT(error_of([&] { replay(with_bit_flipped(recording, at)); }), HasSubstr("it is damaged")) << at;
    storage::ReplayResult result;
    if (error_of([&] { result = replay(recording.substr(0, at)); }) != "no error") {
      ASSERT_EQ(reached, 0) << at;
      continue;
    }
    ASSERT_TRUE(result.cut_off && !result.difference && result.ticks >= reached) << at;
    reached = result.ticks;
  }
  EXPECT_GT(reached, 190);
}

}  // namespace
}  // namespace tickflock::testing
