#include "tests/support/versions.hpp"

#include <algorithm>

#include "schema_generated.h"
#include "server/testing/internals.hpp"
#include "tests/support/lab_scene.hpp"

namespace tickflock::testing {
namespace {

/// The lab game as a later release might have it, in which only version 2 can read these types.
Schema lab_with_newer(const std::vector<std::string>& names) {
  const auto schema = wire::UnPackGameSchema(lab::Types::schema().layout().bytes.data());
  for (const auto& type : schema->types) type->protocol = std::ranges::count(names, type->name) != 0 ? 2 : 1;
  flatbuffers::FlatBufferBuilder builder;
  return tickflock::detail::trusted_schema(protocol::finish(builder, wire::CreateGameSchema(builder, schema.get())));
}

class Versions : public ::testing::Test {
 protected:
  void make_newer(const std::vector<std::string>& names, const std::optional<std::string>& save = std::nullopt) {
    newer = lab_with_newer(names);
    internals(scene).game.schema = &*newer;
    scene.restart(save);
  }

  /// It has no types of its own, like a page.
  Client& join_as(std::uint8_t version) {
    Player& player = internals(scene).players.emplace_back(Player{std::make_shared<Path>()});
    player.client = std::make_unique<Client>(scene.endpoint(player.path), ClientOptions{.seed = 1});
    claim_version(player, version);
    EXPECT_TRUE(scene.run_until([&] { return player.client->state() != State::joining; }));
    return *player.client;
  }

  [[nodiscard]] const host::Session& session_of(const Client& client) const {
    return internals(scene).room->sessions().at(client.welcome().player);
  }

  std::optional<Schema> newer;
  LabScene scene;
};

TEST_F(Versions, EachConnectionSettlesOnTheLowerOfItsTwoEnds) {
  EXPECT_EQ(session_of(join_as(1)).version, 1);
  EXPECT_EQ(session_of(join_as(2)).version, 2);
  EXPECT_EQ(session_of(join_as(99)).version, protocol::version);
}

TEST_F(Versions, AnOlderClientGetsBlanksForWhatItCannotReadAndPlaysOn) {
  make_newer({"Note", "Order", "News"});
  Client& old = join_as(1);
  const Client& recent = join_as(2);
  EXPECT_EQ(recent.schema()->layout().bytes, newer->layout().bytes);
  EXPECT_EQ(old.schema()->types().size(), newer->types().size());
  for (const char* name : {"Note", "Order", "News"}) EXPECT_EQ(old.schema()->find(name), nullptr) << name;

  scene.game().create(lab::At{1, 2}, lab::Count{3}, lab::Note{"only here"});
  scene.world().broadcast(lab::News{1, "hear ye"});
  EXPECT_TRUE(check(scene, old).matched);
  EXPECT_EQ(old.replica().size(), 1);
  EXPECT_EQ(std::pair(session_of(old).notices.last(), session_of(recent).notices.last()), std::pair(0UL, 1UL));
}

TEST_F(Versions, AnEventThatWaitedThroughAnUpgradeDoesNotReachAnOlderClient) {
  Client& old = join_as(1);
  std::vector<std::string> refusals;
  old.on_refusal([&](std::uint64_t, std::string_view why) { refusals.emplace_back(why); }).detach();
  scene.world().broadcast(lab::News{1, "hear ye"});
  make_newer({"News"}, scene.save());
  EXPECT_TRUE(scene.run_until([&] { return !refusals.empty(); }));
  EXPECT_THAT(refusals, ::testing::ElementsAre(HasSubstr("too old")));
  EXPECT_EQ(old.state(), State::playing);
}

TEST_F(Versions, AClientThatCouldNotReadAReplicatedComponentIsToldWhich) {
  make_newer({"Label"});
  const Goodbye goodbye = join_as(1).goodbye();
  EXPECT_EQ(goodbye.reason, Reason::version);
  EXPECT_THAT(goodbye.text, HasSubstr("Label needs protocol version 2"));
  EXPECT_EQ(join_as(2).state(), State::playing);
}

}  // namespace
}  // namespace tickflock::testing
