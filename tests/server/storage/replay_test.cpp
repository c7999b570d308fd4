#include "server/host/storage/replay.hpp"

#include <sstream>

#include "server/host/storage/save_format.hpp"
#include "server/testing/internals.hpp"
#include "tests/server/storage/support.hpp"
#include "tests/support/movers_scene.hpp"
#include "tests/support/recording.hpp"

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
  return contents_of(RecordedFile(scene, [&] { play_until(from_save ? 400 : 200); }, saved ? &*saved : nullptr).path);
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

template <class C>
sim::Edit edit_of(ecs::EntityId entity, const C& value) {
  const Type& type = tickflock::detail::type_of<C>();
  return {entity, tickflock::detail::Reflect<C>::index,
          tickflock::detail::write_table(type, tickflock::detail::values_of(value))};
}

TEST(Edits, TakeEffectInTheNextTickUnheardByTheGameAndAreReplayed) {
  std::size_t inputs = 0;
  MoversScene scene({.scatter = 3});
  scene.world().input.on_created([&](auto) { ++inputs; }).detach();
  const auto movers = scene.movers();
  const RecordedFile file(scene, [&] {
    host::Room& room = *internals(scene).room;
    for (const sim::Edit& edit : {edit_of(movers[0].id(), movers::Position{5, 6}), sim::Edit{movers[1].id()},
                                  edit_of(movers[1].id(), movers::Position{}), edit_of(movers[2].id(), movers::Move{})})
      EXPECT_TRUE(room.edit(edit));
    EXPECT_TRUE(movers[1].alive());
    scene.tick();
    EXPECT_EQ(movers[0].get<movers::Position>(), (movers::Position{5, 6}));
    EXPECT_FALSE(movers[1].alive() || movers[2].has<movers::Move>());
    scene.tick(5);
  });
  EXPECT_EQ(inputs, 0);
  const storage::ReplayResult result = replay(contents_of(file.path));
  EXPECT_EQ(std::pair(result.difference, result.checksums), std::pair(std::optional<std::string>(), std::uint64_t{7}));
}

TEST(Edits, ThatAnIndexRefusesDoNothing) {
  const MoversScene scene;
  movers::Game& game = scene.world().game;
  const ecs::PrimaryIndex<movers::Game, &movers::Created::arrival> index(game);
  const std::array made{game.create(movers::Created{1}), game.create(movers::Created{2})};
  host::Room& room = *internals(scene).room;
  EXPECT_THAT(sim::why_refused(room.simulation().world(), edit_of(made[0].id(), movers::Created{2})),
              HasSubstr("Created"));
  for (const auto entity : made) EXPECT_TRUE(room.edit(edit_of(entity.id(), movers::Created{3})));
  room.tick(scene.now());
  EXPECT_EQ(index.find(3), made[0]);
  EXPECT_EQ(index.find(2), made[1]);
}

}  // namespace
}  // namespace tickflock::testing
