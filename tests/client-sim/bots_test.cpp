#include "client-sim/bots/movers/behaviours.hpp"
#include "client-sim/bots/swarm.hpp"
#include "client-sim/native/url.hpp"
#include "tests/support/movers_scene.hpp"

namespace tickflock::testing {
namespace {

bots::Report run_bots(const std::function<void(std::size_t bot, Path&)>& shape) {
  MoversScene scene;
  bots::Swarm swarm(
      {.plan = {.bots = 4, .duration = 5s},
       .client = {.schema = &movers::Types::schema()},
       .check_timeout = 10s,
       .endpoint =
           [&](std::size_t bot) {
             const auto path = std::make_shared<Path>();
             shape(bot, *path);
             return scene.endpoint(path);
           },
       .behaviour = [](std::size_t bot, Random random) { return movers::make_wanderer({.bots = 4}, bot, random); }},
      scene.now());
  scene.on_frame = [&](Time now) { swarm.update(now); };
  EXPECT_TRUE(scene.run_until([&] { return swarm.phase() == bots::Swarm::Phase::done; }, 60s));
  return swarm.report();
}

TEST(Bots, ConvergeOnABadLinkAndAccountForEveryCommand) {
  const bots::Report report = run_bots([](std::size_t, Path& path) { path.conditions = bad_link; });
  EXPECT_THAT(report.failures, ::testing::IsEmpty());
  EXPECT_GE(report.commands_sent, 48);
  EXPECT_EQ(report.commands_applied, report.commands_sent);
  EXPECT_GE(report.checks, 6);
  EXPECT_GT(report.latency.percentile_ms(50), 140);
}

TEST(Bots, FailWhenOneIsWithheldItsUpdates) {
  const bots::Report report = run_bots([](std::size_t bot, Path& path) {
    if (bot == 2) path.to_client = [](Packet& packet) { return withhold_state(packet), true; };
  });
  EXPECT_THAT(report.failures, ::testing::Contains(HasSubstr("bot 2: its replica differs")));
}

TEST(Bots, FailWhenALastCheckNeverComes) {
  const bots::Report report = run_bots([](std::size_t bot, Path& path) {
    if (bot == 1) path.to_client = [](Packet& packet) { return parse(packet).checksum() == nullptr; };
  });
  EXPECT_THAT(report.failures, ::testing::ElementsAre(HasSubstr("1 bots did not get")));
}

TEST(Script, IsReadHoweverItWasSaved) {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string("1.5 0 left -3 4\r\n0 1 right 1 2")) utf16 += {letter, '\0'};
  for (const std::string& text :
       {std::string("1.5 0 left -3 4\n0 1 right 1 2"),
        std::string("\xEF\xBB\xBF# demo\r\n\r\n\t1.5\t0  LEFT \u22123 +4 # go\r\n0 1 Right 1 2\r\n"), utf16}) {
    const auto clicks = movers::parse_script(text, "s");
    ASSERT_EQ(clicks.size(), 2);
    EXPECT_TRUE(clicks[0].right && clicks[0].bot == 1 && clicks[0].y == 2);
    EXPECT_TRUE(!clicks[1].right && clicks[1].seconds == 1.5 && clicks[1].x == -3 && clicks[1].y == 4);
  }
}

TEST(Script, AWrongLineIsNamed) {
  const auto error = [](const std::string& line) {
    return error_of<std::invalid_argument>([&] { movers::parse_script("0 0 right 0 0\n\n" + line, "a.txt"); });
  };
  EXPECT_EQ(error("1 0 middle 0 0"), "a.txt line 3: \"middle\" is not right or left");
  EXPECT_THAT(error("1 0 left 0"), HasSubstr("line 3: expected SECONDS BOT right|left X Y"));
  EXPECT_THAT(error("1,5 0 left 0 0"), HasSubstr("write fractions with a point"));
  EXPECT_THAT(error("-1 0 left 0 0"), HasSubstr("not a time"));
  EXPECT_THAT(error("1 -1 left 0 0"), HasSubstr("not a bot's number"));
  EXPECT_THAT(error("1 0 left 0 4x"), HasSubstr("\"4x\" is not a coordinate"));
}

TEST(Url, TakesWhatPeopleTypeAndExplainsTheRest) {
  EXPECT_EQ(client::parse_url("example.org").to_string(), "udp://example.org:7777");
  EXPECT_EQ(client::parse_url("WSS://[::1]:9/").to_string(), "wss://[::1]:9");
  EXPECT_EQ(client::parse_url("ws://h:1/arena-2").room, "arena-2");
  const client::Address proxied = client::parse_url("wss://h/games/flock/red/?key=a:b@c");
  EXPECT_EQ(std::tuple(proxied.room, proxied.socket_target, proxied.authority()),
            std::tuple("red", "/games/flock/ws?key=a:b@c", "h:443"));
  EXPECT_EQ(client::parse_url("ws://h/games/ws").room, "");
  const auto error = [](const std::string& text) {
    return error_of<std::invalid_argument>([&] { client::parse_url(text); });
  };
  EXPECT_THAT(error("http://h"), HasSubstr("udp://, ws:// or wss://"));
  EXPECT_THAT(error("udp://h:70000"), HasSubstr("from 1 to 65535"));
  EXPECT_THAT(error("udp://h:0"), HasSubstr("from 1 to 65535"));
  EXPECT_THAT(error("udp://h/games/red"), HasSubstr("over UDP"));
  EXPECT_THAT(error("ws://h/a\r\nHost/red"), HasSubstr("%20"));
  EXPECT_THAT(error("udp://::1"), HasSubstr("brackets"));
  EXPECT_THAT(error("udp://h/a b"), HasSubstr("room's name"));
  EXPECT_THAT(error("udp://:1"), HasSubstr("host is missing"));
}

}  // namespace
}  // namespace tickflock::testing
