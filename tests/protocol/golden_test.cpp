// golden/session.json is one whole session, byte for byte. The TypeScript client is tested against it too.
// It holds the wire format still: run with TICKFLOCK_UPDATE_GOLDEN=1 only for a change that old peers can read.
#include <fmt/ranges.h>

#include <cstdlib>
#include <fstream>

#include "server/cli/json.hpp"
#include "tests/support/lab_scene.hpp"

namespace tickflock::testing {
namespace {

using cli::Json;
using namespace lab;

constexpr const char* golden_path = "golden/session.json";

std::string to_hex(const Packet& packet) { return fmt::format("{:02x}", fmt::join(packet, "")); }

Packet from_hex(const std::string& text) {
  Packet packet;
  for (std::size_t at = 0; at < text.size(); at += 2)
    packet.push_back(static_cast<std::uint8_t>(std::stoi(text.substr(at, 2), nullptr, 16)));
  return packet;
}

/// By id, then component, then field. 64-bit integers are given as the nearest double.
Json replica_json(const Client& client) {
  Json entities = Json::object();
  for (const Replica::Entity entity : client.replica().entities()) {
    for (const Type& type : client.schema()->types()) {
      if (!entity.has(type)) continue;
      Json& component = entities[std::to_string(entity.id().value)][type.name] = Json::object();
      for (std::size_t at = 0; at < type.fields.size(); ++at) {
        component[type.fields[at].name] =
            type.fields[at].type == Scalar::text ? Json(entity.text(type, at)) : Json(entity.number(type, at));
      }
    }
  }
  return entities;
}

void listen(Client& client, std::vector<std::string>& notices) {
  client.on_event<News>([&](const News& news) { notices.push_back(fmt::format("News {} {}", news.number, news.text)); })
      .detach();
  client
      .on_refusal([&](std::uint64_t command, std::string_view why) {
        notices.push_back(fmt::format("Refusal {} {}", command, why));
      })
      .detach();
}

/// Touches every part of the format, across the wrap of the counters.
void act(int step, LabScene& scene, Client& client, std::vector<Game::Entity>& made) {
  Game& game = scene.game();
  const auto nudge = [&](std::size_t first, std::size_t every, float by) {
    for (std::size_t at = first; at < 12; at += every) made[at].patch<At>([&](At& place) { place.x += by; });
  };
  switch (step) {
    case 0:
      for (int count = 0; count < 12; ++count)
        made.push_back(game.create(At{static_cast<float>(count), -3.5F}, Count{count * -1000}));
      made.push_back(game.create(Everything{true,
                                            -3,
                                            65535,
                                            -70000,
                                            -5'000'000'000,
                                            ~0ULL,
                                            0.1F,
                                            1e-9,
                                            271,
                                            Team::Neutral,
                                            {true, {1.25F, -2}, 2.5},
                                            made[3].id()}));
      made.push_back(game.create(At{-20, 20}, Label{"h\u00e9llo", "ship"}, Holder{1}, Secret{7, "word"}, Glowing{}));
      break;
    case 4:
    case 5:
      return nudge(0, 1, 0.125F);
    case 9:
      return nudge(0, 2, -0.5F);
    case 13:
      made[2].replace(Count{2'000'000'000});
      made[12].patch<Everything>(
          [](Everything& all) { all.yes = false, all.large -= 9, all.exact = -2, all.turn = 1; });
      made[13].replace(Label{"bye", "boat"}).replace(Secret{8, "word"});
      break;
    case 17:
      made[0].destroy();
      made[1].replace(At{-30, -30});
      made[13].remove<Glowing>();
      break;
    case 18:
      game.create(At{3, 3}, Holder{1}, Private{});
      client.send(Order{5, Team::Blue, "go", {true, {0.5F, 3}, 1.5}});
      client.send(Order{.text = "this text is much too long"});
      scene.world().broadcast(News{42, "hear ye"});
      client.check();
      break;
    case 22:
      return client.set_view({200, 200, 300, 300});
    case 26:
      return client.leave();
    default:
      break;
  }
}

/// With a golden session, the server is given its client packets in place of the live ones.
Json play(const Json* golden) {
  LabScene scene({.settings = {.world_size = 1024}, .first_count = (std::uint64_t{1} << 32U) - 8});
  const Player& player = scene.connect({.view = Rect{-40, -40, 40, 40}});
  Json steps = Json::array();
  std::vector<std::string> notices;
  listen(*player.client, notices);
  player.path->to_server = [&](Packet& packet) {
    Json& sent = steps.back()["to_server"];
    if (golden != nullptr) packet = from_hex(golden->at(steps.size() - 1).at("to_server").at(sent.size()));
    sent.push_back(to_hex(packet));
    return true;
  };
  player.path->to_client = [&](Packet& packet) { return steps.back()["to_client"].push_back(to_hex(packet)), true; };
  std::vector<Game::Entity> made;
  for (int step = 0; step < 27; ++step) {
    steps.push_back({{"to_server", Json::array()}, {"to_client", Json::array()}});
    act(step, scene, *player.client, made);
    scene.tick();
    steps.back()["notices"] = std::exchange(notices, {});
    if (steps.back()["to_client"].empty()) continue;
    steps.back()["replica"] = replica_json(*player.client);
    if (step < 26) {
      EXPECT_EQ(scene.difference(*player.client), "") << step;
    }
  }
  EXPECT_EQ(scene.orders, (std::vector{Order{5, Team::Blue, "go", {true, {0.5F, 3}, 1.5}}}));
  return steps;
}

Json read_golden() { return Json::parse(std::ifstream(golden_path)); }

TEST(Golden, TheServerAnswersTheRecordedClientWithTheRecordedBytes) {
  if (std::getenv("TICKFLOCK_UPDATE_GOLDEN") != nullptr) {  // NOLINT(concurrency-mt-unsafe)
    std::ofstream file(golden_path);
    const char* separator = "[\n";
    for (const Json& step : play(nullptr)) file << std::exchange(separator, ",\n") << step.dump();
    file << "\n]\n";
  }
  const Json golden = read_golden();
  const Json now = play(&golden);
  ASSERT_EQ(now.size(), golden.size());
  for (std::size_t step = 0; step < now.size(); ++step)
    EXPECT_EQ(now[step].dump(), golden[step].dump()) << "step " << step;
}

TEST(Golden, TheClientReadsTheRecordedServer) {
  LabScene scene;
  const Player& player = scene.connect();
  player.path->blackout = true;
  std::vector<std::string> notices;
  listen(*player.client, notices);
  for (const Json& step : read_golden()) {
    for (const Json& packet : step["to_client"]) player.path->injected.push_back(from_hex(packet));
    scene.tick();
    EXPECT_EQ(Json(std::exchange(notices, {})), step["notices"]);
    if (step.contains("replica")) {
      EXPECT_EQ(replica_json(*player.client), step["replica"]);
    }
  }
  EXPECT_EQ(player.client->goodbye().reason, Reason::left);
}

// The example in docs/protocol.md.
TEST(Golden, ABlockIsLaidOutAsDocumented) {
  LabScene scene;
  const Player& player = scene.join();
  const auto entity = scene.game().create(At{1, 1});
  scene.run(1s);
  Packet state;
  player.path->to_client = [&](Packet& packet) {
    std::ranges::copy(protocol::bytes_of(parse(packet).state()), std::back_inserter(state));
    return true;
  };
  entity.replace(At{1.125F, 1});
  scene.tick();
  EXPECT_EQ(to_hex(state), "00c8200000");
}

}  // namespace
}  // namespace tickflock::testing
