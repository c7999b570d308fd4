// A game whose tables and fields have been renamed, with the files of the game as it was.
#include <bazaar.hpp>
#include <sstream>

#include "server/host/storage/checksum.hpp"
#include "server/host/storage/save_format.hpp"
#include "server/host/storage/translation.hpp"
#include "stored_generated.h"
#include "tests/server/storage/support.hpp"

// The bazaar game here is later/bazaar.fbs. support/bazaar.fbs wrote the files.
namespace tickflock::testing {
namespace {

using namespace bazaar;

class Emptied final : public ecs::ReactiveSystem<Game> {
 public:
  explicit Emptied(Game& game) : ReactiveSystem(game, ecs::removed(ecs::all_of<Sack, Place>())) {}

  std::size_t seen = 0;

 private:
  void execute(Batch batch) override { seen += batch.size(); }
};

const std::string& earlier_save() {
  static const std::string bytes = contents_of("golden/compounds/bazaar.save");
  return bytes;
}

TEST(Renames, ASaveOpensWholeUnderTheNewNames) {
  const Emptied* emptied = nullptr;
  Fixture<Types> scene([&](World<Types>& world) { emptied = &world.systems.add<Emptied>(world.game); });
  scene.restart(earlier_save());
  const Game::Entity entity = scene.world().game.group<Sack>().single();
  EXPECT_EQ(entity.get<Sack>(), (Sack{{{0.3F, 2, 1, 0}, {0, 65535, 4'000'000'000, 0}}, {}}));
  EXPECT_EQ(entity.get<Place>(), (Place{{1.001F, 2, 3}}));
  EXPECT_EQ(entity.get<Aim>(), (Aim{7, {1, 2}}));
  EXPECT_EQ(scene.world().viewers_of(entity), Viewers::group(4) | Viewers::player(1));

  const Player& player = scene.join();
  EXPECT_CONVERGES(scene, player);
  EXPECT_TRUE(player.client->replica().find(entity.id())->has<Aim>());
  EXPECT_EQ(emptied->seen, 1U) << "a reactive system lost what it had collected";
}

TEST(Renames, TheWorldHasTheChecksumThatARecordingOfTheEarlierGameWouldHold) {
  const storage::Buffer frame(earlier_save().begin() + (2 * sizeof(storage::Header)), earlier_save().end());
  const storage::Translation translation(protocol::bytes_of(storage::root_of<stored::Save>(frame).schema()),
                                         Types::schema());
  const auto checksum_as = [&](const Schema& schema) {
    std::istringstream in(earlier_save());
    return storage::checksum(storage::read_save(in, schema).state.simulation, schema, translation.stored());
  };
  EXPECT_EQ(checksum_as(Types::schema()), checksum_as(translation.stored()));
}

TEST(Renames, AFieldInsideAListThatTheGameLacksIsNamed) {
  std::istringstream in(contents_of("golden/compounds/bazaar-with-a-stall.save"));
  std::set<std::string> discarded;
  storage::read_save(in, Types::schema(), &discarded);
  EXPECT_THAT(discarded, ::testing::IsSupersetOf({"Stall.signs.size", "Stall.wares.Note", "Stall.names"}));
  EXPECT_FALSE(discarded.contains("Stall.signs") || discarded.contains("Stall.wares.Sword"));
}

}  // namespace
}  // namespace tickflock::testing
