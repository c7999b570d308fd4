// What is saved when a room goes wrong.
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "server/host/storage/file.hpp"
#include "server/host/storage/save_format.hpp"
#include "tests/server/host/real_server.hpp"

namespace tickflock::host {
namespace {

struct Folder {
  ~Folder() { std::filesystem::remove_all(folder); }
  std::string folder = ::testing::TempDir() + "tickflock-data-" + std::to_string(getpid());
};

class SavingServer : protected Folder, public RealServer {
 protected:
  SavingServer() : RealServer(folder) {}

  [[nodiscard]] std::vector<SessionState> saved_sessions(const std::string& room) const {
    std::ifstream file(folder + "/" + room + ".save", std::ios::binary);
    return file ? storage::read_save(file, lab::Types::schema()).newest_sessions() : std::vector<SessionState>();
  }
};

TEST_F(SavingServer, AFailedRoomOpensFromItsSaveWithoutThePlayersThatItSentAway) {
  Client& first = join("udp", "den");
  ASSERT_TRUE(run_until([&] { return saved_sessions("den").size() == 1; }));
  first.send(lab::Order{-1});
  ASSERT_TRUE(run_until([&] { return first.state() == State::closed && service.counters().sessions == 0; }));
  EXPECT_EQ(join("udp", "den").welcome().player, 2);
  EXPECT_EQ(service.counters().sessions, 1);
}

TEST(LiveRoom, ReportsWhatWasRestoredBeforeItsFirstTick) {
  Counters counters;
  const auto game = detail::define_game<lab::Types>([](auto& world) { world.game.create(lab::Count{7}); });
  Room earlier(game, {}, {"den"}, counters);
  for (int tick = 0; tick < 5; ++tick) earlier.tick(Clock::now());
  RoomState saved;
  earlier.capture(saved);
  saved.sessions.push_back({.player = 1, .account = "ann"});

  LiveRoom room("den", 30, {}, std::nullopt);
  room.open(
      [&](const std::string& name, const RoomPlan& /*plan*/) {
        return std::make_unique<Room>(game, RoomSettings(), Room::Start{.name = name, .saved = &saved}, counters);
      },
      nullptr);
  EXPECT_EQ(room.status().tick, 5);
  EXPECT_EQ(room.status().entities, 1);
  EXPECT_EQ(room.status().sessions, 1);
}

TEST(Saver, CanTellWhetherThereWasASaveToDelete) {
  const Folder data;
  std::filesystem::create_directory(data.folder);
  const storage::File folder(data.folder, O_RDONLY | O_DIRECTORY);
  const storage::File save(folder, "den.save", O_WRONLY | O_CREAT);
  EXPECT_TRUE(folder.remove("den.save"));
  EXPECT_FALSE(folder.remove("den.save"));
}

TEST(Saver, KeepsNothingInMemoryOfRoomsThatHaveFailed) {
  const Folder data;
  Counters counters;
  storage::DiskWatch disk(counters);
  const auto game = detail::define_game<lab::Types>([](auto& world) { world.game.create(lab::Count{7}); });
  storage::Saver saver({.folder = data.folder}, game, disk, counters);
  for (int number = 0; number < 20; ++number) {
    const std::string name = "room-" + std::to_string(number);
    Room room(game, {}, {name}, counters);
    saver.follow(room, false);
    room.tick(Clock::now());
    room.close({Reason::room_failed, ""});
    EXPECT_EQ(saver.load(name, {})->simulation.tick, 1) << "whether or not it is written yet";
  }
  saver.flush();
  EXPECT_EQ(saver.rooms_held(), 0);
  EXPECT_EQ(saver.load("room-18", {})->simulation.tick, 1);
}

TEST_F(SavingServer, ARoomThatIsStuckDoesNotKeepAnotherFromItsLastSave) {
  Client& player = join("udp", "calm");
  player.send(lab::Order{1});
  ASSERT_TRUE(run_until([&] { return player.pending_commands() == 0; }));
  std::atomic<bool> stuck = false;
  ASSERT_TRUE(service.rooms().post("main", [&](LiveRoom* /*room*/) {
    stuck = true;
    stuck.wait(true);
  }));
  ASSERT_TRUE(run_until([&] { return stuck.load(); }));

  auto stopping = std::async(std::launch::async, [&] { return service.stop(); });
  EXPECT_TRUE(run_until([&] {
    const std::vector<SessionState> sessions = saved_sessions("calm");
    return sessions.size() == 1 && sessions[0].last_command == 1;
  }));
  stuck = false;
  stuck.notify_all();
  EXPECT_EQ(stopping.get(), std::nullopt);
}

}  // namespace
}  // namespace tickflock::host
