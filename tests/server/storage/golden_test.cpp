// Files that released servers wrote. They never change: a new format gets a new folder beside them.
#include <lab.hpp>
#include <sstream>

#include "server/host/storage/save_format.hpp"
#include "server/testing/internals.hpp"
#include "tests/server/storage/support.hpp"

// The lab game here is later/lab.fbs, which has grown since it wrote the save.
namespace tickflock::testing {
namespace {

using namespace lab;

class Rules final : public ecs::ReactiveSystem<Game> {
 public:
  explicit Rules(Game& game) : ReactiveSystem(game, ecs::removed<Note>()), game_(game) {}

  void initialize() override { game_.set(Weather{12}); }

  std::vector<std::string> removed;

 private:
  void execute(Batch batch) override {
    for (const Entity entity : batch) removed.push_back(entity.last_removed<Note>()->text);
  }

  Game& game_;
};

host::RoomState read(const std::string& name, std::set<std::string>* discarded = nullptr) {
  std::istringstream in(contents_of("golden/format-1/" + name));
  return storage::read_save(in, Types::schema(), discarded).state;
}

TEST(GoldenFiles, ASaveOpensWholeInAGameThatHasGrown) {
  const Rules* rules = nullptr;
  Fixture<Types> scene([&](World<Types>& world) { rules = &world.systems.add<Rules>(world.game); });
  scene.restart(contents_of("golden/format-1/lab.save"));
  Game& game = scene.world().game;
  EXPECT_EQ(scene.world().tick(), 10);
  EXPECT_EQ(scene.world().random().state(), 0x0123456789ABCDEF);

  const Game::Entity first = game.group<Everything>().single();
  const Game::Entity second = game.group<Holder>().single();
  const Nested nested{true, {0.1F, -3}, 1e100};
  EXPECT_EQ(first.get<Everything>(), (Everything{true, -5, 600, -70'000, -(1LL << 40U), ~0ULL, 0.1F, 0.2, 359.9F,
                                                 Team::Blue, nested, second.id()}));
  EXPECT_EQ(first.get<At>(), (At{1.001F, -2, 7}));
  EXPECT_EQ(first.get<Label>(), (Label{"h\u00e9llo", "", "kind"}));
  EXPECT_TRUE((first.has<Glowing, Backstage>()));
  EXPECT_EQ(second.get<Holder>().player, 1);
  EXPECT_EQ(second.get<Note>().text, "only on the server");
  EXPECT_EQ(game.get<Weather>().degrees, 12);
  EXPECT_EQ(game.size(), 3);

  scene.tick();
  EXPECT_THAT(rules->removed, ::testing::ElementsAre("destroyed"));
}

TEST(GoldenFiles, ASavesSessionKeepsItsPlaceAndItsEvent) {
  const host::RoomState state = read("lab.save");
  ASSERT_EQ(state.sessions.size(), 1);
  const host::SessionState& session = state.sessions[0];
  EXPECT_EQ(std::tuple(session.player, session.last_command, state.last_player), std::tuple(1, 2, 1));
  ASSERT_EQ(session.notices.size(), 1);
  const wire::Record& event = *storage::root_of<wire::ServerMessage>(session.notices[0]).event();
  EXPECT_EQ(Types::schema().types().at(event.type()).name, "News");
  EXPECT_EQ(tickflock::detail::read_record<News>(protocol::bytes_of(event.bytes())), (News{3, "waiting", true}));
}

TEST(GoldenFiles, ValuesThatTheGameHasNoPlaceForAreDiscardedOnlyOnRequest) {
  EXPECT_EQ(error_of([] { read("lab-with-more.save"); }),
            "it holds Count.value, which this game lacks or has with another type");
  std::set<std::string> discarded;
  read("lab-with-more.save", &discarded);
  EXPECT_THAT(discarded, ::testing::ElementsAre("Count.value", "Secret"));
}

TEST(GoldenFiles, ASaveOfFormat1HasNoEndThatCouldBeTorn) {
  std::istringstream in(contents_of("golden/format-1/lab.save") + "x");
  EXPECT_EQ(error_of([&] { storage::read_save(in, Types::schema()); }), "it is damaged: it has bytes after its end");
}

TEST(GoldenFiles, CollectorsKeepTheNamesThatSavesKnowThemBy) {
  Game game;
  const ecs::Collector collector(game, ecs::added(ecs::all_of<Note, At>().any_of<Label, Count>().none_of<Glowing>()),
                                 ecs::added_or_removed<Holder>());
  EXPECT_EQ(game.collectors().at(0).name,
            "added all_of(At, Note).any_of(Count, Label).none_of(Glowing), added_or_removed all_of(Holder)");
}

TEST(GoldenFiles, AnIdentityGivesItsText) {
  std::istringstream in(contents_of("golden/format-1/server.identity"));
  EXPECT_EQ(storage::read_identity(in), "a certificate and its key\n");
}

}  // namespace
}  // namespace tickflock::testing
