// libtickflock.so against the real server.
#include <gmock/gmock.h>
#include <tickflock.h>

#include "tests/server/host/real_server.hpp"

namespace tickflock::host {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

#define EXPECT_FAILS(call, status, message) \
  EXPECT_THAT(outcome(call), ::testing::Pair(static_cast<tickflock_status>(status), HasSubstr(message)))

std::pair<tickflock_status, std::string> outcome(tickflock_status status) { return {status, tickflock_error()}; }

class CApi : public RealServer {
 protected:
  CApi() { connect(); }
  ~CApi() override { tickflock_destroy(client); }

  void connect(const tickflock_options* options = nullptr) {
    EXPECT_EQ(tickflock_connect(("udp://127.0.0.1:" + std::to_string(service.port())).c_str(), options, &client),
              TICKFLOCK_OK);
    const auto forward = [](void* user, const tickflock_event* event) { static_cast<CApi*>(user)->handler(*event); };
    tickflock_listen(client, ~0U, forward, this);
    EXPECT_TRUE(update_until([&] { return tickflock_get_state(client) == TICKFLOCK_STATE_PLAYING; }));
  }

  bool update_until(const std::function<bool()>& condition) {
    return run_until([&] { return tickflock_update(client, tickflock_now()) == TICKFLOCK_OK && condition(); });
  }

  std::uint32_t field(const char* name) const {
    std::uint32_t number = 0;
    EXPECT_EQ(tickflock_find_field(client, name, &number), TICKFLOCK_OK) << tickflock_error();
    return number;
  }

  [[nodiscard]] tickflock_status order(const std::vector<tickflock_value>& values) const {
    const std::uint32_t type = tickflock_get_field(client, field("Order.number"))->type;
    return tickflock_send(client, &type, 1, values.data(), values.size(), nullptr);
  }

  void make_counts(const std::vector<std::int64_t>& numbers) {
    const std::size_t wanted = tickflock_get_replica(client)->entities + numbers.size();
    for (const std::int64_t number : numbers)
      EXPECT_EQ(order({{.field = field("Order.number"), .integer = number}}), TICKFLOCK_OK);
    EXPECT_TRUE(update_until([&] { return tickflock_get_replica(client)->entities == wanted; }));
  }

  tickflock_client* client = nullptr;
  std::function<void(const tickflock_event&)> handler = [](const tickflock_event&) {};
};

TEST_F(CApi, TheSchemaDescribesTheGame) {
  EXPECT_STREQ(tickflock_get_welcome(client)->game, "lab");
  const tickflock_field& team = *tickflock_get_field(client, field("Order.team"));
  EXPECT_EQ(std::tuple(team.scalar, team.enum_count, std::string(team.enum_names[2]), team.enum_values[2]),
            std::tuple(TICKFLOCK_SCALAR_INT8, 3, "Blue", 5));
  EXPECT_EQ(tickflock_get_type(client, team.type)->role, TICKFLOCK_ROLE_COMMAND);
  EXPECT_EQ(tickflock_get_field(client, field("Everything.nested.pair.a"))->steps, 16);
  EXPECT_EQ(tickflock_get_type(client, 9999), nullptr);
}

TEST_F(CApi, OneCallReadsAFieldOfEveryEntity) {
  make_counts({5, 6, 70'000});
  std::array<double, 3> numbers{};
  std::array<std::uint64_t, 3> ids{};
  std::array<tickflock_value, 3> labels{};
  EXPECT_EQ(tickflock_read_numbers(client, field("Count.value"), numbers.data(), 3), TICKFLOCK_OK);
  EXPECT_THAT(numbers, ElementsAre(5, 6, 70'000));
  EXPECT_EQ(tickflock_read_ids(client, ids.data(), 3), TICKFLOCK_OK);
  EXPECT_EQ(tickflock_find_row(client, ids[2]), 2);
  EXPECT_EQ(tickflock_read_values(client, field("Label.text"), labels.data(), 3), TICKFLOCK_OK);
  EXPECT_EQ(labels[0].present, 0);
  EXPECT_FAILS(tickflock_read_ids(client, ids.data(), 2), TICKFLOCK_BAD_ARGUMENT, "room for 2 items, and needs 3");
  EXPECT_EQ(tickflock_get_stats(client)->commands_sent, 3);
}

TEST_F(CApi, ASceneIsDrawnAndSaysWhyItDoesNotPredict) {
  EXPECT_FAILS(tickflock_draw(client, tickflock_now()), TICKFLOCK_WRONG_STATE, "scene");
  tickflock_destroy(client);
  const tickflock_options options{.size = sizeof(options), .scene = 1};
  connect(&options);
  EXPECT_STREQ(tickflock_why_not_predicting(client), "this client has no shared systems");
  const std::uint32_t command = tickflock_get_field(client, field("Order.number"))->type;
  EXPECT_FAILS(tickflock_set_input(client, command, nullptr, 0), TICKFLOCK_BAD_ARGUMENT, "input");

  EXPECT_EQ(order({{.field = field("Order.number"), .integer = 5}}), TICKFLOCK_OK);
  EXPECT_TRUE(update_until([&] {
    return tickflock_draw(client, tickflock_now()) == TICKFLOCK_OK && tickflock_get_replica(client)->entities == 1;
  }));
}

TEST_F(CApi, AnInterpolatorGivesEachRowsFields) {
  const std::array names{"Count.value", "At.x"};
  tickflock_interpolator* motion = nullptr;
  ASSERT_EQ(tickflock_create_interpolator(client, names.data(), 2, &motion), TICKFLOCK_OK);
  make_counts({5, 6});
  std::array<double, 4> numbers{};
  EXPECT_EQ(tickflock_interpolate(motion, tickflock_tick_to_draw(client, tickflock_now()), numbers.data(), 4),
            TICKFLOCK_OK);
  EXPECT_THAT(numbers, ElementsAre(5, ::testing::IsNan(), 6, ::testing::IsNan()));
  EXPECT_FAILS(tickflock_create_interpolator(client, std::array{"Label.text"}.data(), 1, &motion),
               TICKFLOCK_BAD_ARGUMENT, "cannot interpolate Label.text");
}

TEST_F(CApi, TheHandlerHearsOfARefusalAndCannotPullTheClientAway) {
  std::string reason;
  handler = [&](const tickflock_event& event) {
    EXPECT_FAILS(tickflock_destroy(client), TICKFLOCK_WRONG_STATE, "a handler cannot");
    if (event.kind == TICKFLOCK_ON_REFUSAL) reason = event.values[0].text;
  };
  EXPECT_EQ(order({{.field = field("Order.text"), .text = "this text is much too long"}}), TICKFLOCK_OK);
  EXPECT_TRUE(update_until([&] { return !reason.empty(); }));
  EXPECT_EQ(reason, "Order.text is longer than 16 bytes");
}

TEST_F(CApi, AnExceptionFromTheHandlerIsAnErrorAndTheClientCanStillBeClosed) {
  handler = [](const tickflock_event&) { throw std::runtime_error("a bug in the game"); };
  EXPECT_FAILS(tickflock_leave(client), TICKFLOCK_FAILED, "a bug in the game");
  handler = [](const tickflock_event&) {};
  EXPECT_EQ(tickflock_close(client), TICKFLOCK_OK);
}

TEST_F(CApi, EachMistakeIsAnErrorThatNamesIt) {
  tickflock_client* other = nullptr;
  std::uint32_t number = 0;
  tickflock_value value{};
  const tickflock_options no_size{};
  EXPECT_FAILS(tickflock_connect("http://x", nullptr, &other), TICKFLOCK_BAD_ARGUMENT, "udp://, ws:// or wss://");
  EXPECT_FAILS(tickflock_connect("127.0.0.1", &no_size, &other), TICKFLOCK_BAD_ARGUMENT, "sizeof(tickflock_options)");
  EXPECT_FAILS(tickflock_update(nullptr, 0), TICKFLOCK_BAD_ARGUMENT, "NULL");
  EXPECT_FAILS(tickflock_find_field(client, "Count.valeu", &number), TICKFLOCK_BAD_ARGUMENT,
               "lab has no field Count.valeu");
  EXPECT_FAILS(tickflock_get_value(client, 0, field("Count.value"), &value), TICKFLOCK_BAD_ARGUMENT,
               "row 0 is not in use");
  EXPECT_FAILS(tickflock_read_numbers(client, field("Note.text"), nullptr, 0), TICKFLOCK_BAD_ARGUMENT,
               "Note is not a replicated");
  EXPECT_FAILS(order({{.field = field("Order.number"), .integer = 1LL << 31U}}), TICKFLOCK_BAD_ARGUMENT,
               "Order.number must be a whole number");
  EXPECT_FAILS(order({{.field = field("Order.number"), .number = 0.5}}), TICKFLOCK_BAD_ARGUMENT,
               "Order.number must be a whole number");
  EXPECT_FAILS(order({{.field = field("Count.value")}}), TICKFLOCK_BAD_ARGUMENT, "not of one of the command's");
  EXPECT_FAILS(tickflock_set_view(client, 1, 1, 0, 0), TICKFLOCK_BAD_ARGUMENT, "min no more than max");
  EXPECT_FAILS(tickflock_join_anew(client), TICKFLOCK_WRONG_STATE, "leave() first");
  tickflock_leave(client);
  EXPECT_FAILS(order({}), TICKFLOCK_WRONG_STATE, "the client is leaving");
  EXPECT_TRUE(update_until([&] { return tickflock_get_state(client) == TICKFLOCK_STATE_CLOSED; }));
  EXPECT_STREQ(tickflock_get_goodbye(client)->text, "you left");
}

TEST_F(CApi, ASimulatedLinkDelaysTheRoundTrip) {
  tickflock_destroy(client);
  const tickflock_options options{.size = sizeof options, .latency_seconds = 0.05};
  connect(&options);
  make_counts({1});
  EXPECT_TRUE(update_until([&] { return tickflock_get_stats(client)->round_trip_seconds >= 0.09; }));
}

TEST_F(CApi, ALinkASchemaOrAHostThatCannotBeIsRefused) {
  const auto connect_with = [](tickflock_options options) {
    tickflock_client* other = nullptr;
    options.size = sizeof options;
    return tickflock_connect("127.0.0.1:1", &options, &other);
  };
  const std::array<std::uint8_t, 3> junk{1, 2, 3};
  EXPECT_FAILS(connect_with({.loss = 5}), TICKFLOCK_BAD_ARGUMENT, "a share from 0 to 1");
  EXPECT_FAILS(connect_with({.jitter_seconds = -1}), TICKFLOCK_BAD_ARGUMENT, "from 0 to 5 seconds");
  EXPECT_FAILS(connect_with({.schema = junk.data(), .schema_size = junk.size()}), TICKFLOCK_BAD_ARGUMENT,
               "schema cannot be read");
  tickflock_discovery* discovery = nullptr;
  EXPECT_FAILS(tickflock_create_discovery(1, "localhost", &discovery), TICKFLOCK_BAD_ARGUMENT, "an IPv4 address");
}

TEST_F(CApi, ANewClientResumesAnExportedSession) {
  make_counts({1});
  const std::uint32_t player = tickflock_get_welcome(client)->player;
  const std::uint8_t* bytes = nullptr;
  std::size_t size = 0;
  ASSERT_EQ(tickflock_export_session(client, &bytes, &size), TICKFLOCK_OK);
  const std::vector<std::uint8_t> exported(bytes, bytes + size);
  tickflock_destroy(client);

  const tickflock_options options{.size = sizeof options, .session = exported.data(), .session_size = exported.size()};
  connect(&options);
  EXPECT_EQ(tickflock_get_welcome(client)->player, player);
  EXPECT_TRUE(update_until([&] { return tickflock_get_replica(client)->entities == 1; }));
  make_counts({2});
}

TEST_F(CApi, APartyIsMatchedAndItsRoomIsListed) {
  tickflock_destroy(client);
  const tickflock_options party{
      .size = sizeof party, .match = TICKFLOCK_MATCH_JOIN_OR_CREATE, .party = "us", .party_size = 3};
  connect(&party);
  const std::string url = "udp://127.0.0.1:" + std::to_string(service.port());
  const tickflock_options listing{.size = sizeof listing, .match = TICKFLOCK_MATCH_LIST};
  tickflock_client* asker = nullptr;
  ASSERT_EQ(tickflock_connect(url.c_str(), &listing, &asker), TICKFLOCK_OK);
  const std::unique_ptr<tickflock_client, decltype(&tickflock_destroy)> owner(asker, tickflock_destroy);
  ASSERT_TRUE(update_until([&] {
    return tickflock_update(asker, tickflock_now()) == TICKFLOCK_OK &&
           tickflock_get_state(asker) == TICKFLOCK_STATE_CLOSED;
  }));
  const tickflock_room* room = tickflock_get_room(asker, 0);
  ASSERT_NE(room, nullptr) << tickflock_get_goodbye(asker)->text;
  EXPECT_STREQ(room->name, tickflock_get_welcome(client)->room);
  EXPECT_EQ(room->players, 3);
  EXPECT_EQ(room->options[0], nullptr);
  EXPECT_EQ(tickflock_get_room(asker, 1), nullptr);
}

}  // namespace
}  // namespace tickflock::host
