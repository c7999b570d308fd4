// Watching a recording: seeking, differences, and what onlookers get.
#include "server/host/replay/deck.hpp"

#include <atomic>
#include <gliding.hpp>
#include <map>
#include <thread>
#include <tickflock/history.hpp>

#include "tests/support/recording.hpp"

namespace gliding {
namespace {

using namespace tickflock;
using namespace tickflock::testing;
using Sky = World<Types>;
/// Is added to the glider's height in each tick.
using Quirk = std::function<float(Sky&)>;

constexpr Tick recorded_ticks = 150;
constexpr std::size_t all_bytes = 1U << 30U;

/// The glider's height sums up where the player saw the target. So it is right only if the past and the lines are.
class SkySystem final : public ecs::System {
 public:
  SkySystem(Sky& sky, Quirk quirk) : sky_(sky), quirk_(std::move(quirk)) {}

  void initialize() override {
    sky_.game.create(Glider{});
    sky_.show(sky_.game.create(Target{}), Viewers::group(1));
  }

  void execute() override {
    const Game::Entity target = sky_.game.group<Target>().single();
    const auto tick = static_cast<float>(sky_.tick());
    target.replace(Target{tick * tick / 900});
    float gain = quirk_(sky_);
    for (const Input::Entity input : sky_.input.group<Stick>())
      gain += past_.seen_by(input, target).value_or(Target()).x;
    sky_.game.group<Glider>().single().patch<Glider>([&](Glider& glider) { glider.height += gain; });
  }

 private:
  Sky& sky_;
  Quirk quirk_;
  History<Target> past_{sky_};
};

float no_quirk(Sky& /*sky*/) { return 0; }

using SetUp = std::function<void(Sky&)>;

SetUp sky_with(const Quirk& quirk, const SetUp& first = {}) {
  return [=](Sky& sky) {
    if (first) first(sky);
    sky.systems.add<SkySystem>(sky, quirk);
  };
}

float height_in(Sky& sky) { return sky.game.group<Glider>().single().get<Glider>().height; }

/// Records one player with one quirk, and then plays that in a fixture's `main` with another.
class Watching {
 public:
  explicit Watching(const Quirk& then = no_quirk, const Quirk& now = no_quirk, std::size_t max_bytes = all_bytes,
                    const SetUp& first = {})
      : file_(record(then)), scene(sky_with(now, first)), index(file_->path, inside_.game) {
    budget.spacing = {};
    budget.max_bytes = max_bytes;
    deck.emplace(index, index.rooms().at("main"), budget, [this](unsigned /*tick_rate*/, auto script) {
      const host::Room::Start start{.name = "main", .epoch = ++inside_.epoch, .script = std::move(script)};
      return std::make_unique<host::Room>(inside_.game, inside_.options.settings, start, inside_.counters);
    });
    inside_.room = deck->first_room();
    inside_.admit = [this](host::JoinRequest request, auto transport) {
      EXPECT_EQ(index.direct(request).has_value(), false);
      inside_.room->admit(request, std::move(transport), inside_.now);
    };
    inside_.tick_room = [this] { turn(); };
    while (!deck->findings().is_done) std::this_thread::yield();
  }
  Watching(const Watching&) = delete;
  Watching& operator=(const Watching&) = delete;
  ~Watching() { inside_.room.reset(); }

  /// Gives the tick that it ends at.
  Tick seek(Tick tick) {
    is_paused = true;
    deck->seek(tick);
    EXPECT_TRUE(scene.run_until([&] { return !deck->target(); }));
    return inside_.room->current_tick();
  }

  Tick play_to_end() {
    is_paused = false;
    EXPECT_TRUE(scene.run_until([&] { return deck->is_at_end(); }));
    return inside_.room->current_tick();
  }

  /// By tick, as they were recorded.
  std::map<Tick, float> heights{{0, 0}};

 private:
  std::unique_ptr<RecordedFile> record(const Quirk& quirk) {
    Fixture<Types> live(sky_with(quirk));
    Client& client = *live.connect({}, {.latency = 60ms}).client;
    live.on_frame = [&](Time /*now*/) { client.set_input(Stick{}); };
    return std::make_unique<RecordedFile>(live, [&] {
      while (live.world().tick() < recorded_ticks) {
        live.tick();
        heights[live.world().tick()] = height_in(live.world());
      }
    });
  }

  void turn() {
    if (std::unique_ptr<host::Room> next = deck->prepare(1h)) {
      next->take_over_from(*inside_.room);
      inside_.room = std::move(next);
    }
    inside_.room->tick(inside_.now, is_paused || !deck->has_next_tick());
  }

  std::unique_ptr<RecordedFile> file_;

 public:
  Fixture<Types> scene;

 private:
  VirtualServer& inside_ = internals(scene);

 public:
  host::RecordingIndex index;
  host::BookmarkBudget budget;
  std::optional<host::Deck> deck;
  bool is_paused = true;
};

TEST(Deck, ASeekEitherWayGivesTheRecordedWorldAndGoesOnExactly) {
  Watching watching;
  ASSERT_GT(watching.heights[recorded_ticks], 100);
  for (const Tick tick : {Tick{120}, Tick{37}, Tick{36}, recorded_ticks, Tick{0}, Tick{81}}) {
    EXPECT_EQ(watching.seek(tick), tick);
    EXPECT_EQ(height_in(watching.scene.world()), watching.heights[tick]);
    EXPECT_EQ(watching.play_to_end(), recorded_ticks);
  }
  EXPECT_TRUE(watching.deck->uses_bookmarks());
  EXPECT_EQ(watching.deck->findings().obstacle, std::nullopt);
}

TEST(Deck, AnOnlookerSeesThroughTheFogAndFollowsEachSeek) {
  Watching watching;
  const Player& onlooker = watching.scene.join();
  for (const Tick tick : {Tick{100}, Tick{20}, Tick{60}}) {
    const std::uint64_t epoch = onlooker.client->welcome().epoch;
    watching.seek(tick);
    ASSERT_TRUE(watching.scene.run_until([&] { return onlooker.client->welcome().epoch != epoch; }));
    watching.is_paused = false;
    watching.scene.tick(10);
    EXPECT_EQ(watching.scene.difference(*onlooker.client), "");
    EXPECT_EQ(onlooker.client->replica().size(), 2);
    EXPECT_TRUE(check(watching.scene, *onlooker.client).matched);
  }
  EXPECT_EQ(onlooker.client->welcome().player, 1'000'001);
  EXPECT_EQ(watching.play_to_end(), recorded_ticks) << "the game has not heard of the onlooker";
  EXPECT_EQ(watching.deck->findings().obstacle, std::nullopt);
}

TEST(Deck, ItStopsAtTheFirstDifference) {
  Watching watching(no_quirk, [](Sky& sky) { return sky.tick() == 70 ? 1.0F : 0.0F; });
  EXPECT_THAT(watching.deck->findings().obstacle.value_or(""), HasSubstr("tick 70 differs"));
  EXPECT_EQ(watching.play_to_end(), 70);
  EXPECT_EQ(watching.seek(69), 69);
  EXPECT_EQ(height_in(watching.scene.world()), watching.heights[69]);
  EXPECT_EQ(watching.seek(140), 70);
  EXPECT_EQ(height_in(watching.scene.world()), watching.heights[70] + 1);
  EXPECT_TRUE(watching.deck->uses_bookmarks());
}

TEST(Deck, ItStopsBeforeATickThatThrows) {
  const Quirk throws = [](Sky& sky) { return sky.tick() == 50 ? throw std::runtime_error("a bug") : 0.0F; };
  Watching watching(throws, throws);
  EXPECT_EQ(watching.deck->findings().obstacle, "tick 50 throws, as it did then: a bug");
  EXPECT_EQ(watching.play_to_end(), 49);
  EXPECT_EQ(watching.seek(50), 49);
}

TEST(Deck, AGameThatKeepsStateInItsSystemsSeeksFromItsStartAndIsNotSaidToDiffer) {
  const Quirk counts = [ticks = 0.0F](Sky&) mutable { return ++ticks; };
  Watching watching(counts, counts);
  EXPECT_EQ(watching.seek(90), 90);
  EXPECT_EQ(watching.play_to_end(), recorded_ticks);
  EXPECT_FALSE(watching.deck->uses_bookmarks());
  EXPECT_EQ(height_in(watching.scene.world()), watching.heights[recorded_ticks]);
  EXPECT_EQ(watching.deck->findings().obstacle, std::nullopt);
}

TEST(Deck, AGameThatThrowsWhenItIsRestoredSeeksFromItsStart) {
  Watching watching(no_quirk, no_quirk, all_bytes,
                    [](Sky& sky) { sky.on_restored([] { throw std::runtime_error("it has no saves"); }); });
  EXPECT_EQ(watching.seek(90), 90);
  EXPECT_FALSE(watching.deck->uses_bookmarks());
  EXPECT_EQ(height_in(watching.scene.world()), watching.heights[90]);
}

TEST(Deck, EachHistoryGetsThePastOfItsOwnComponent) {
  class ForgetfulSystem final : public ecs::System {
   public:
    explicit ForgetfulSystem(Sky& sky) : past_(std::in_place, sky) {}
    void execute() override { past_.reset(); }

   private:
    std::optional<History<Glider>> past_;
  };
  Watching watching(no_quirk, no_quirk, all_bytes, [](Sky& sky) { sky.systems.add<ForgetfulSystem>(sky); });
  EXPECT_EQ(watching.seek(90), 90);
  EXPECT_EQ(watching.play_to_end(), recorded_ticks);
  EXPECT_TRUE(watching.deck->uses_bookmarks());
}

TEST(Deck, AGameThatIsNotDeterministicStopsWhereThisRunDiffers) {
  std::atomic<bool> has_changed = false;
  Watching watching(no_quirk, [&](Sky& sky) { return has_changed && sky.tick() == 30 ? 1.0F : 0.0F; });
  has_changed = true;
  EXPECT_EQ(watching.play_to_end(), 30);
  EXPECT_THAT(watching.deck->findings().obstacle.value_or(""), HasSubstr("tick 30 differs"));
}

TEST(Deck, BookmarksKeepToTheirMemory) {
  constexpr std::size_t most = 20'000;
  Watching watching(no_quirk, no_quirk, most);
  EXPECT_LE(watching.budget.bytes, most);
  EXPECT_EQ(watching.seek(100), 100);
  EXPECT_EQ(height_in(watching.scene.world()), watching.heights[100]);
}

TEST(Deck, ARoomThatHasTakenAllThatMemoryGivesSomeToTheNext) {
  Watching watching;
  watching.budget.max_bytes = watching.budget.bytes;
  const host::Scout next(watching.index, watching.index.rooms().at("main"), watching.budget);
  while (!next.findings().is_done) std::this_thread::yield();
  EXPECT_NE(next.bookmark_for(recorded_ticks), nullptr);
  EXPECT_LE(watching.budget.bytes, watching.budget.max_bytes);
}

}  // namespace
}  // namespace gliding
