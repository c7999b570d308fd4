#include "server/host/inspector/query.hpp"

#include "server/host/inspector/requests.hpp"
#include "tests/support/bazaar_game.hpp"
#include "tests/support/scenes.hpp"

namespace bazaar {
namespace {

using tickflock::admin::Query;
using tickflock::testing::error_of;
using tickflock::testing::HasSubstr;

/// Entity 7, which has a full stall, a place and an owner.
bool is_found(const std::string& text) {
  const Query query(Types::schema(), text);
  const auto met_by = [&]<class C>(const C& component) {
    return query.met_by(tickflock::detail::type_of<C>(), tickflock::detail::values_of(component));
  };
  return (query.met_by_id(7) | met_by(full_stall()) | met_by(Place{{0.1F, 2, 150}}) | met_by(Owner{2})) ==
         query.all_conditions();
}

TEST(Query, FindsWhatMatchesHoweverItIsTyped) {
  for (const char* text : {"",
                           " 7 ",
                           "Owner",
                           "owner",
                           "Owner.player",
                           "Owner.player=2",
                           " Owner.player = 2 ",
                           "OWNER.PLAYER==+2",
                           "Owner=2",
                           "Owner.player!=3",
                           "Owner.player<=2",
                           "Owner.player > 1.5",
                           "Place.at.z>100",
                           "Place.at>100",
                           "Place.at.x=0.1",
                           "Place.at.z>=1.5e2",
                           "Stall.sign.text=sale",
                           "Stall.sign.text=\"Sale\"",
                           "Stall.sign.text = \u201csale\u201d",
                           "Stall.names='ada'",
                           "Stall.rarities=rare",
                           "Stall.rarities=5",
                           "Stall.rarities>Common",
                           "Stall.marks=Blessed",
                           "Stall.best=Vec3",
                           "Stall.wares.Sword.damage>8",
                           "Stall.tree.children.children.label=4",
                           "Stall.open=false",
                           "Stall.open=[true,false,true]",
                           "Stall.open = [true, false, true]",
                           "Stall.never=18446744073709551615",
                           "Stall.price=0",
                           "Rare",
                           "blessed",
                           "EDG",
                           "\"note\"",
                           "Owner and Place.at.z>100",
                           "Owner.player=2 && Stall",
                           "Owner.player=2, Place"})
    EXPECT_TRUE(is_found(text)) << text;
}

TEST(Query, AndNothingElse) {
  for (const char* text :
       {"8", "Bag", "Owner.player=3", "Owner.player!=2", "Owner.player<2", "Place.at.x>100", "Place.at.x=0.11",
        "Stall.sign.text=sal", "Stall.marks=Cursed", "Stall.best=Sword", "Stall.wares.Sword.damage>9",
        "Stall.tree.children.label=4", "Stall.never=18446744073709551614", "Cursed", "\"Owner\"", "Owner and Bag",
        "Owner and Place.at.x>100", "<b>ada</b>"})
    EXPECT_FALSE(is_found(text)) << text;
}

TEST(Query, SaysWhatIsWrongWithIt) {
  const auto mistake = [](const char* text) { return error_of([&] { Query(Types::schema(), text); }); };
  EXPECT_EQ(mistake("Onwer.player=2"), "no component is named Onwer; did you mean Owner?");
  EXPECT_EQ(mistake("player=2"), "no component is named player; did you mean Owner.player?");
  EXPECT_EQ(mistake("Owner.plyer"), "Owner has no field plyer; it has player");
  EXPECT_EQ(mistake("Stall.sign.colour=red"), "Stall.sign has no field colour; it has text, size");
  EXPECT_EQ(mistake("Owner.player=ada"), "Owner.player is a number, and \"ada\" is none");
  EXPECT_EQ(mistake("Owner.player="), "Owner.player is a number, and \"\" is none");
  EXPECT_EQ(mistake("Stall.rarities=epic"), "Stall.rarities is one of Common, Rare, and never \"epic\"");
  EXPECT_EQ(mistake("Story.text>a"), "Story.text is a text, so compare it with = or !=");
}

TEST(Query, GuessesWhatWasMeantByATextThatCouldBeAMistake) {
  const auto hint = [](const char* text) { return Query(Types::schema(), text).hint(); };
  EXPECT_EQ(hint("Plaec"), "no component is named Plaec; did you mean Place?");
  EXPECT_EQ(hint("Plaec.at.x>1"), "no component is named Plaec; did you mean Place?");
  EXPECT_THAT(hint("Owner Place"), HasSubstr("put \"and\" between two conditions"));
  EXPECT_EQ(hint("Place"), "");
}

}  // namespace
}  // namespace bazaar
