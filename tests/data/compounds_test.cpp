// Compounds in components, commands and events, between a server and its typed clients.
#include <flatbuffers/idl.h>

#include <tickflock/mirror.hpp>

#include "tests/data/support.hpp"
#include "tests/server/storage/support.hpp"
#include "tests/support/versions.hpp"

namespace tickflock::testing {
namespace {

namespace engine = tickflock::detail;
using namespace bazaar;

class Compounds : public BazaarTest {
 protected:
  std::string refusal_of(const Offer& offer) {
    std::string reason;
    const auto listening = client.on_refusal([&](std::uint64_t, std::string_view why) { reason = why; });
    client.send(offer);
    scene.run(1s);
    return reason;
  }

  Receipt sent_as_event(const Receipt& receipt) {
    Receipt received;
    const auto listening = client.on_event<Receipt>([&](const Receipt& event) { received = event; });
    scene.world().broadcast(receipt);
    scene.run(2s);
    return received;
  }
};

TEST_F(Compounds, EveryKindGoesThroughACommandAnEventAndAComponent) {
  std::vector<Stall> receipts;
  const auto listening = client.on_event<Receipt>([&](const Receipt& receipt) { receipts.push_back(receipt.stall); });
  client.send(Offer{full_stall()});
  client.send(Offer{});
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(receipts, (std::vector{full_stall(), Stall()}));
  EXPECT_EQ(client.replica().entities().at(0).get<Stall>(), full_stall());
  EXPECT_EQ(client.replica().entities().at(1).get<Stall>().never, std::numeric_limits<std::uint64_t>::max());
  EXPECT_TRUE(check(scene, client).matched);
}

TEST_F(Compounds, AnOptionalThatIsAbsentDiffersFromOneThatIsEmpty) {
  const Stall empty{.price = 0, .motto = "", .door = wares::Vec3(), .banner = Sign()};
  const auto entity = game.create(Stall());
  for (const Stall& stall : {empty, Stall()}) {
    entity.replace(stall);
    EXPECT_EQ(sent_as_event({stall, "sent"}), (Receipt{stall, "sent"}));
    EXPECT_EQ(held(entity).get<Stall>(), stall);
  }
  const ecs::EntityId absent = entity.id(), present = game.create(empty).id();
  scene.restart(scene.save());
  EXPECT_EQ(scene.world().game.find(absent).get<Stall>(), Stall());
  EXPECT_EQ(scene.world().game.find(present).get<Stall>(), empty);
}

TEST_F(Compounds, AMirrorHasThemWithTheirFloatsRounded) {
  Game mirrored;
  Mirror mirror(client.replica(), mirrored);
  const auto entity = game.create(Bag{{{1, 2, 0.52F}}});
  EXPECT_CONVERGES(scene, player);
  mirror.update(scene.now());
  EXPECT_EQ(mirror.entity_for(entity.id()).get<Bag>(), (Bag{{{1, 2, 0.5F}}}));
}

TEST_F(Compounds, ACommandBeyondALimitIsRefusedByName) {
  EXPECT_EQ(refusal_of({{.names = {"a", "b", "c", "d"}}}), "Offer.stall.names has more than 3 items");
  EXPECT_EQ(refusal_of({{.signs = {{}, {"far too long a text"}}}}),
            "Offer.stall.signs[1].text is longer than 12 bytes");
  EXPECT_EQ(refusal_of({{.motto = "far too long"}}), "Offer.stall.motto is longer than 8 bytes");
  EXPECT_EQ(refusal_of({{.best = std::string("\xFF")}}), "Offer.stall.best.Note is not UTF-8");
  EXPECT_EQ(refusal_of({{.rarities = {wares::Rarity{2}}}}), "Offer.stall.rarities[0] has no value 2");
  EXPECT_EQ(refusal_of({.numbers = {1, HUGE_VAL}}), "Offer.numbers[1] is not a finite number");
  EXPECT_EQ(refusal_of({{.tree = chain_of(32)}}), "Offer.stall is nested more than 32 deep");
  EXPECT_THAT(refusal_of({.numbers = std::vector(1000, 1.0)}), HasSubstr("Offer is too large"));
  EXPECT_EQ(game.size(), 0U);
  EXPECT_EQ(refusal_of({{.tree = chain_of(31)}}), "");
}

TEST_F(Compounds, AComponentBeyondALimitIsCutForClientsAndKeptOnTheServer) {
  const Stall stall{.names = {"a very long name", "b", "c", "d"}, .tree = chain_of(100)};
  const auto entity = game.create(stall);
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(held(entity).get<Stall>(), (Stall{.names = {"a very l", "b", "c"}, .tree = chain_of(32)}));
  EXPECT_TRUE(check(scene, client).matched);
  const ecs::EntityId id = entity.id();
  scene.restart(scene.save());
  EXPECT_EQ(scene.world().game.find(id).get<Stall>(), stall);
}

TEST_F(Compounds, AFieldOfTooManyBytesIsSentEmptyAndNamed) {
  const std::vector<wares::Node> wide(256, wares::Node{.children = std::vector(256, wares::Node{1000, {{}, {}}})});
  const auto entity = game.create(Stall{.names = {"kept"}, .tree = {.children = wide}});
  EXPECT_CONVERGES(scene, player);
  EXPECT_EQ(held(entity).get<Stall>(), Stall{.names = {"kept"}});
  EXPECT_EQ(engine::StageAccess::of(scene.world()).cut_fields.at(0).second->name, "tree");
}

TEST_F(Compounds, AChainTooDeepToSaveIsRefusedByName) {
  game.create(Stall{.tree = chain_of(300)});
  EXPECT_THAT(error_of<std::length_error>([&] { scene.tick(); }), HasSubstr("tree is nested more than 256 deep"));
}

TEST_F(Compounds, AnEventIsCutToItsLimitsToo) {
  const Receipt received = sent_as_event({{.names = {"a", "b", "c", "d"}}, std::string(500, 'x')});
  EXPECT_EQ(received, (Receipt{{.names = {"a", "b", "c"}}, std::string(120, 'x')}));
}

TEST_F(Compounds, AnEventsStringThatStatesNoLimitHasNone) {
  const Receipt receipt{.essay = std::string(70'000, 'x')};
  EXPECT_TRUE(sent_as_event(receipt) == receipt);
}

TEST_F(Compounds, AnEventTooLargeForAnyClientEndsNoSession) {
  Fixture<Types> tight(set_up, {.settings = {.max_queued_bytes = 16'384}});
  const Player& patient = tight.join();
  tight.world().broadcast(Receipt{.bulk = std::vector<std::uint8_t>(20'000)});
  tight.run(1s);
  EXPECT_EQ(patient.client->state(), State::playing);
}

TEST_F(Compounds, AnEventWaitsForALargeEntityThatItsListNames) {
  player.path->conditions = bad_link;
  const auto entity = game.create(bag_of(15'000));
  std::optional<bool> was_there;
  const auto listening = client.on_event<Receipt>(
      [&](const Receipt& receipt) { was_there = client.replica().find(receipt.stall.friends.at(0)).has_value(); });
  scene.world().broadcast(Receipt{{.friends = {entity.id()}}});
  ASSERT_TRUE(scene.run_until([&] { return was_there.has_value(); }));
  EXPECT_TRUE(*was_there);
}

TEST_F(Compounds, AClientOfVersion1IsToldWhatItCannotRead) {
  const Player& old = scene.connect();
  claim_version(old, 1);
  scene.run(1s);
  EXPECT_THAT(old.client->goodbye().text, HasSubstr("Bag needs protocol version 2"));
}

TEST(StoredCompounds, AGoldenSaveOpensWholeAndLacksTheOptionalsThatCameLater) {
  Stall saved = full_stall();
  saved.motto.reset();
  saved.door.reset();
  saved.banner.reset();
  Fixture<Types> scene(set_up);
  scene.restart(contents_of("golden/compounds/bazaar-with-a-stall.save"));
  EXPECT_EQ(scene.world().game.group<Stall>().single().get<Stall>(), saved);
}

TEST(NestedTables, AreThoseOfFlatBuffersItself) {
  flatbuffers::IDLOptions options;
  options.lang_to_generate = flatbuffers::IDLOptions::kBinary;
  flatbuffers::Parser parser(options);
  std::array<const char*, 3> folders{"support", "../schemas", nullptr};
  ASSERT_TRUE(parser.Parse(R"(include "bazaar.fbs"; root_type bazaar.Offer;)", folders.data())) << parser.error_;
  Offer offer{full_stall(), {0.5, -1}};
  offer.stall.wares.erase(offer.stall.wares.begin() + 1);  // its parser takes no empty union in a list

  const Type& type = engine::type_of<Offer>();
  std::string json;
  ASSERT_TRUE(flatbuffers::GenerateText(parser, engine::write_table(type, engine::values_of(offer)).data(), &json));
  ASSERT_TRUE(parser.ParseJson(json.c_str())) << parser.error_ << json;
  const Bytes theirs(parser.builder_.GetBufferPointer(), parser.builder_.GetSize());
  ASSERT_EQ(engine::why_unreadable(type, theirs), "");
  EXPECT_EQ(engine::read_record<Offer>(theirs), offer);
}

TEST(NestedTables, ThatShareTheirPartsToSeemHugeAreRefused) {
  flatbuffers::FlatBufferBuilder builder;
  const auto table_with = [&](const Field& field, auto offset) {
    const auto start = builder.StartTable();
    builder.AddOffset(field.layout.slot, offset);
    return flatbuffers::Offset<void>(builder.EndTable(start));
  };
  const Type& type = engine::type_of<Offer>();
  const Field& tree = *std::ranges::find(type.fields[0].members, "tree", &Field::name);
  flatbuffers::Offset<void> node(builder.EndTable(builder.StartTable()));
  for (int level = 0; level < 20; ++level)
    node = table_with(tree.members[1], builder.CreateVector(std::vector(20, node)));
  builder.Finish(table_with(type.fields[0], table_with(tree, node)));
  EXPECT_EQ(engine::why_unreadable(type, {builder.GetBufferPointer(), builder.GetSize()}),
            "Offer.stall points at the same bytes too often");
}

}  // namespace
}  // namespace tickflock::testing
