// What a journal writes and when. tests/simulation/crashing.cpp crashes it at random.
#include <sstream>

#include "tests/server/storage/support.hpp"
#include "tests/support/bank_customer.hpp"
#include "tests/support/journaling.hpp"

namespace tickflock::testing {
namespace {

using storage::ConfirmAfter;
using ::testing::ElementsAre;
using ::testing::Pair;

/// The bank with one customer, and whatever a test adds to its rules.
struct SavedBank {
  explicit SavedBank(const Journaling::Options& options = {}, std::function<void(bank::World&)> more = {})
      : add_more(std::move(more)), saves(scene, options) {
    scene.jobs.handle<bank::Charge>([this](const auto&, const auto&) { return bank::Charged{++charges}; },
                                    {.retry = true});
    serve();
  }

  void serve() {
    for (int tick = 0; tick < 600 && (!customer.is_served() || client.state() != Client::State::playing); ++tick)
      saves.tick();
  }

  void pay(int count = 1) {
    for (; count > 0; --count) {
      customer.pay();
      serve();
    }
  }

  /// Until the customer is back.
  void crash() {
    const std::uint64_t reconnects = client.stats().reconnects;
    saves.restart();
    for (int tick = 0; tick < 600 && client.stats().reconnects == reconnects; ++tick) saves.tick();
    saves.tick(5);
  }

  [[nodiscard]] std::uint32_t paid() const {
    return scene.world().game.group<bank::Account>().single().get<bank::Account>().paid;
  }

  std::function<void(bank::World&)> add_more;
  Fixture<bank::Types> scene{[this](bank::World& world) {
    bank::set_up(world);
    if (add_more) add_more(world);
  }};
  Journaling saves;
  Client& client = *scene.connect().client;
  bank::Customer customer{client};
  std::uint32_t charges = 0;
};

class EachTick final : public ecs::System {
 public:
  explicit EachTick(std::function<void()> action) : action_(std::move(action)) {}
  void execute() override { action_(); }

 private:
  std::function<void()> action_;
};

/// Makes something of each payment from `outside`, which no save has.
std::function<void(bank::World&)> reading(const int& outside) {
  return [&outside](bank::World& world) {
    world.systems.add<EachTick>([&] {
      for (const auto input : world.input.group<bank::Pay>()) {
        if (input.get<bank::Pay>().number >= 3) world.game.create(bank::Memo{{std::to_string(outside)}});
      }
    });
  };
}

TEST(Journal, ACommandIsNotConfirmedUntilItIsWrittenAndTheRoomDoesNotWait) {
  SavedBank bank;
  bank.customer.pay();
  bank.scene.tick(10);
  EXPECT_EQ(bank.paid(), 1);
  EXPECT_EQ(bank.client.pending_commands(), 1);
  bank.saves.tick(2);
  EXPECT_EQ(bank.client.pending_commands(), 0);
}

TEST(Journal, APlayerWhoWasOnlyJustWelcomedComesBackWithAllThatWasConfirmed) {
  SavedBank bank({.interval = 1h});
  bank.pay(3);
  bank.crash();
  EXPECT_EQ(bank.customer.problem(), "");
  EXPECT_EQ(bank.paid(), 3);
  EXPECT_EQ(bank.saves.loss, std::nullopt);
}

TEST(Journal, NorIsALeave) {
  SavedBank bank;
  bank.client.leave();
  bank.scene.tick(10);
  EXPECT_EQ(bank.client.state(), Client::State::leaving);
  bank.saves.tick(2);
  EXPECT_EQ(bank.client.goodbye().text, "you left");
}

TEST(Journal, ASoundDiskIsNeverTakenForSlowHoweverSlowTheTicks) {
  for (const unsigned tick_rate : {1U, 2U, 4U, 5U, 240U}) {
    Fixture<bank::Types> scene(bank::set_up, {{.tick_rate = tick_rate}});
    Journaling saves(scene, {});
    saves.tick(5 * tick_rate);
    EXPECT_EQ(saves.counters().late_saves, 0) << tick_rate;
    EXPECT_GE(saves.recover(saves.saved()).state.shown_until, 5 * tick_rate) << tick_rate;
  }
}

TEST(Journal, ASessionThatIsTakenOverTwiceInATickAndGetsItsFirstKeyBackIsSaved) {
  Fixture<bank::Types> scene(bank::set_up, {{.second_login = SecondLogin::take_over}});
  Journaling saves(scene, {});
  struct Nowhere final : host::Transport {
    std::optional<Packet> receive() override { return std::nullopt; }
    void send(Bytes /*packet*/) override {}
    [[nodiscard]] bool closed() const override { return false; }
    [[nodiscard]] std::string describe() const override { return "nowhere"; }
  };
  scene.connect({.token = scene.token({.account = "ada"})});
  saves.tick(100);
  host::Room& room = *internals(scene).room;
  ASSERT_GT(room.sessions().at(1).notices.delivered(), 0);
  for (const host::SessionKey& key : {host::SessionKey{1}, room.sessions().at(1).key})
    room.admit({.room = "main", .account = "ada", .key = key}, std::make_unique<Nowhere>(), scene.now());
  EXPECT_TRUE(saves.is_saved_exactly());
}

TEST(Journal, AnEntityThatASystemHasRetainedSpoilsNoRerun) {
  SavedBank bank({.interval = 300ms}, [](bank::World& world) {
    world.systems.add<EachTick>([&] {
      if (world.tick() != 2) return;
      const auto held = world.game.create(bank::Shiny{});
      held.retain("a system");
      held.destroy();
    });
  });
  bank.saves.tick(20);
  for (int payment = 0; payment < 10; ++payment) {
    bank.pay();
    ASSERT_EQ(bank.saves.recover(bank.saves.saved()).loss, std::nullopt);
  }
}

TEST(Journal, WhatAHandlerChangesIsSaved) {
  SavedBank bank({}, [](bank::World& world) {
    world.game.group<bank::Shiny>()
        .on_added([&](auto /*coin*/, auto /*component*/) { world.game.set(bank::Vault{0, 0.5 * world.dt()}); })
        .detach();
  });
  bank.pay(3);
  EXPECT_TRUE(bank.saves.is_saved_exactly());
}

TEST(Journal, ARoomWhoseSaveHadToBeGivenUpBeginsAnother) {
  SavedBank bank;
  bank.saves.file().give_up("there is no memory");
  bank.pay(2);
  EXPECT_EQ(bank.saves.counters().saves_behind, 1);
  bank.saves.tick(400);
  EXPECT_EQ(bank.saves.counters().saves_behind + bank.saves.counters().storage_errors, 0);
  bank.pay();
  bank.crash();
  EXPECT_EQ(bank.customer.problem(), "");
}

TEST(Journal, WhenAFlushIsRequiredTheLastGoodbyeOfARoomWaitsForItsDeletion) {
  SavedBank bank({.confirm_after = ConfirmAfter::flush});
  internals(bank.scene).room->begin_closing("the match is over");
  bank.scene.run(4s);
  EXPECT_EQ(bank.client.state(), Client::State::playing);
  bank.saves.tick(30);
  EXPECT_EQ(bank.client.goodbye().text, "the match is over");
}

TEST(Journal, AJobBeginsOnlyWhenItIsWritten) {
  SavedBank bank;
  bank.pay(bank::payments_per_charge - 1);
  bank.customer.pay();
  bank.scene.tick(10);
  EXPECT_EQ(bank.charges, 0);
  bank.serve();
  EXPECT_EQ(bank.charges, 1);
}

TEST(Journal, AGameThatIsNotDeterministicKeepsTheTicksThatMatchAndSaysWhatIsLost) {
  int outside = 1;
  SavedBank bank({.interval = 1h}, reading(outside));
  bank.pay(4);
  outside = 2;
  bank.crash();
  EXPECT_THAT(bank.saves.loss.value_or(""), HasSubstr("the game has changed or is not deterministic"));
  EXPECT_THAT(bank.saves.loss.value_or(""), HasSubstr("without 2 commands and 0 joins"));
  EXPECT_EQ(bank.paid(), 2);
  EXPECT_EQ(bank.client.stats().commands_lost, 2);
}

TEST(Journal, WithAnIntervalOfZeroItLosesNothing) {
  int outside = 1;
  SavedBank bank({.interval = 0s}, reading(outside));
  bank.pay(4);
  outside = 2;
  bank.crash();
  EXPECT_EQ(bank.customer.problem(), "");
  EXPECT_EQ(bank.paid(), 4);
}

TEST(Journal, AGameThatNowThrowsInATickThatIsRunAgainStillOpens) {
  bool throws = false;
  SavedBank bank({.interval = 1h}, [&](bank::World& world) {
    world.systems.add<EachTick>([&] {
      if (throws && !world.input.group<bank::Pay>().empty()) throw std::runtime_error("a new bug");
    });
  });
  bank.pay();
  throws = true;
  bank.crash();
  EXPECT_THAT(bank.saves.loss.value_or(""), HasSubstr("the game throws: a new bug"));
  EXPECT_EQ(bank.paid(), 0);
}

TEST(Journal, WhatAGameDoesAboutARestoreIsDoneOnceAndSpoilsNoRerun) {
  SavedBank bank({.interval = 1h}, [](bank::World& world) {
    world.on_restored([&] { world.game.create(bank::Memo{{"restored", std::to_string(world.random()())}}); });
  });
  bank.pay(2);
  bank.saves.tick(60);
  bank.saves.restart();
  EXPECT_EQ(bank.saves.loss, std::nullopt);
  EXPECT_EQ(bank.paid(), 2);
  EXPECT_EQ((bank.scene.world().game.group(ecs::all_of<bank::Memo>().none_of<bank::Coin>()).size()), 1);
}

TEST(Journal, AnEditIsRunAgainAfterACrash) {
  SavedBank bank({.interval = 1h});
  bank.pay();
  EXPECT_TRUE(internals(bank.scene).room->edit({bank.scene.world().game.group<bank::Account>().single().id()}));
  bank.saves.tick(3);
  bank.saves.restart();
  EXPECT_EQ(bank.saves.loss, std::nullopt);
  EXPECT_EQ(bank.scene.world().game.group<bank::Account>().size(), 0);
}

TEST(Journal, PlayGoesOnWithTheAlarmRaisedWhileTheDiskHangs) {
  SavedBank bank;
  bank.customer.pay();
  bank.scene.run(600ms);
  EXPECT_EQ(bank.client.pending_commands(), 0);
  EXPECT_EQ(bank.saves.counters().saves_behind, 1);
  bank.saves.tick(40);
  EXPECT_EQ(bank.saves.counters().saves_behind, 0);
  bank.crash();
  EXPECT_EQ(bank.customer.problem(), "");
}

TEST(Journal, AFullDiskRaisesTheAlarmAtOnceAndAllIsWrittenWhenThereIsRoom) {
  SavedBank bank;
  bank.saves.folder->is_broken = true;
  bank.customer.pay();
  bank.saves.tick(4);
  EXPECT_EQ(bank.client.pending_commands(), 0);
  EXPECT_EQ(std::pair(bank.saves.counters().saves_behind.load(), bank.saves.counters().storage_errors.load()),
            std::pair(1, 1));
  bank.saves.folder->is_broken = false;
  bank.saves.tick(90);
  EXPECT_EQ(bank.saves.counters().saves_behind + bank.saves.counters().storage_errors, 0);
  bank.crash();
  EXPECT_EQ(bank.customer.problem(), "");
}

TEST(Journal, WhenAFlushIsRequiredNothingIsConfirmedWithoutItHoweverLongThatTakes) {
  SavedBank bank({.confirm_after = ConfirmAfter::flush});
  const Tick before = bank.scene.world().tick();
  bank.customer.pay();
  bank.scene.tick(600);
  EXPECT_EQ(bank.scene.world().tick(), before + 600);
  EXPECT_EQ(bank.client.pending_commands(), 1);
  EXPECT_EQ(bank.saves.counters().saves_behind, 1);
  bank.serve();
  EXPECT_TRUE(bank.customer.is_served());
  EXPECT_EQ(bank.customer.problem(), "");
}

std::size_t bytes_written_for_play(std::uint32_t ballast) {
  SavedBank bank({.min_growth_bytes = std::size_t{1} << 30U}, [&](bank::World& world) {
    for (std::uint32_t count = 0; count < ballast; ++count) world.game.create(bank::Memo{{"ballast"}});
  });
  bank.saves.folder->bytes_written = 0;
  bank.pay(20);
  return bank.saves.folder->bytes_written;
}

TEST(Journal, WhatIsWrittenDoesNotGrowWithTheWorld) {
  EXPECT_LT(bytes_written_for_play(20'000), bytes_written_for_play(0) * 3 / 2);
}

TEST(Journal, ARoomWhereNothingHappensWritesAFewHundredBytesASecondAndItsTickNeverGoesBack) {
  Fixture<bank::Types> scene([](bank::World& world) { world.game.create(bank::Memo{{"at rest"}}); });
  Journaling saves(scene, {});
  saves.tick();
  saves.folder->bytes_written = 0;
  saves.tick(307);
  EXPECT_LT(saves.folder->bytes_written, 10 * 300);
  EXPECT_GE(saves.recover(saves.saved()).state.shown_until, 308);
}

TEST(Journal, TheFolderStaysWithinThreeTimesTheWorldAlsoWhenThatShrinks) {
  bool is_shrinking = false;
  Fixture<bank::Types> scene([&](bank::World& world) {
    for (int count = 0; count < 3000; ++count) world.game.create(bank::Memo{{std::string(200, 'x')}});
    world.systems.add<EachTick>([&] {
      for (const auto memo : world.game.group<bank::Memo>()) {
        if (!world.random().chance(0.02)) continue;
        is_shrinking ? memo.destroy() : static_cast<void>(memo.replace(bank::Memo{{std::string(200, 'y')}}));
      }
    });
  });
  Journaling saves(scene, {.min_growth_bytes = 0});
  std::size_t most = 0;
  saves.folder->on_operation = [&](const std::string&) {
    most = std::max(most, saves.folder->bytes());
    return MemoryFolder::Outcome::done;
  };
  saves.tick(200);
  EXPECT_GT(most, 2 * scene.save().size());
  EXPECT_LT(most, 3 * scene.save().size());
  is_shrinking = true;
  saves.tick(100);
  EXPECT_LT(saves.folder->bytes(), 3 * scene.save().size());
}

TEST(Journal, AnEventForEveryoneIsWrittenOnce) {
  SavedBank bank({.interval = 1h});
  for (int count = 0; count < 9; ++count) bank.scene.connect();
  bank.saves.tick(10);
  const std::size_t before = bank.saves.saved().size();
  constexpr std::uint64_t telltale = 0x2121212121212121;
  bank.scene.world().broadcast(bank::Bell{telltale});
  bank.saves.tick();
  const std::string added = bank.saves.saved().substr(before);
  EXPECT_NE(added.find("!!!!!!!!"), std::string::npos);
  EXPECT_EQ(added.find("!!!!!!!!"), added.rfind("!!!!!!!!"));
}

TEST(Journal, JoinsAndKicksWhileTheRoomIsPausedAreSaved) {
  SavedBank bank({.interval = 1h});
  auto& inside = internals(bank.scene);
  inside.tick_room = [&] { inside.room->tick(inside.now, true); };
  bank.scene.connect();
  inside.room->kick(1, "");
  bank.saves.tick(10);
  inside.tick_room = [&] { inside.room->tick(inside.now); };
  bank.saves.restart();
  bank.saves.tick();
  EXPECT_EQ(bank.scene.world().game.group<bank::Account>().single().get<bank::Account>().player, 2);
}

// It has a base, states, two ticks to run again, in which bob joins and both pay, and a torn end.
TEST(GoldenFiles, ASaveOfFormat2OpensWhole) {
  const std::string file = contents_of("golden/format-2/bank.save");
  std::istringstream in(file);
  const storage::SavedRoom saved = storage::read_save(in, bank::Types::schema());
  EXPECT_EQ(std::tuple(saved.state.simulation.tick, saved.ticks.size(), saved.torn_bytes), std::tuple(15, 2, 40));

  Fixture<bank::Types> scene(bank::set_up);
  scene.restart(file);
  bank::World& world = scene.world();
  EXPECT_EQ(std::tuple(world.tick(), world.random().state()), std::tuple(18, 10842075087071567753U));
  std::vector<std::pair<std::uint32_t, std::uint64_t>> accounts;
  for (const auto entity : world.game.group<bank::Account>())
    accounts.emplace_back(entity.get<bank::Account>().paid, entity.get<bank::Account>().luck);
  EXPECT_THAT(accounts, ElementsAre(Pair(9, 11653875577620311254U), Pair(1, 5092457037092424541U)));
  EXPECT_EQ(std::pair(world.game.size(), world.game.get<bank::Vault>().coins), std::pair(std::size_t{6}, 5U));

  host::RoomState state;
  internals(scene).room->capture(state);
  ASSERT_EQ(state.sessions.size(), 2);
  EXPECT_EQ(std::tuple(state.sessions[0].last_command, state.sessions[1].account, state.sessions[1].notices.size()),
            std::tuple(9, "bob", 1));
  const tickflock::detail::MatchState& match = state.simulation.match;
  EXPECT_EQ(std::tuple(match.capacity, match.listing.at("newest"), match.jobs.size()), std::tuple(6, "2", 1));
  EXPECT_NE(match.jobs.begin()->second.epoch, 0) << "it had begun";
  EXPECT_EQ(std::pair(state.simulation.sight.shown.size(), state.simulation.sight.players.size()),
            std::pair(world.game.group<bank::Coin>().size(), std::size_t{2}));
  EXPECT_EQ(state.shown_until, 48);
}

class SaveFiles : public ::testing::Test {
 protected:
  SaveFiles() {
    base_bytes = storage::SaveFramer(frames_of(bank.saves.saved()).base).size();
    bank.pay(4);
    file = bank.saves.saved();
  }

  static storage::SaveFrames frames_of(const std::string& contents) {
    std::istringstream in(contents);
    return storage::read_save_frames(in);
  }

  SavedBank bank{{.interval = 200ms}};
  std::size_t base_bytes;
  std::string file;
};

TEST_F(SaveFiles, OneThatIsCutOffAfterItsBaseOpensWithItsWholeFrames) {
  Tick before = 0;
  for (std::size_t size = base_bytes; size <= file.size(); size += 7) {
    const storage::Recovered recovered = bank.saves.recover(file.substr(0, size));
    ASSERT_EQ(recovered.loss, std::nullopt) << size;
    ASSERT_GE(recovered.state.simulation.tick, std::exchange(before, recovered.state.simulation.tick)) << size;
  }
  EXPECT_GT(before, 4);
}

TEST_F(SaveFiles, ZerosOrRubbishAfterTheLastFrameAreATornEnd) {
  for (const std::string& end : {std::string(5000, '\0'), std::string("rubbish"), file.substr(base_bytes)}) {
    const storage::SaveFrames frames = frames_of(file + end);
    EXPECT_EQ(frames.steps, frames_of(file).steps);
    EXPECT_EQ(frames.torn_bytes, end.size());
  }
}

TEST_F(SaveFiles, DamageAnywhereBeforeTheLastFrameIsRefused) {
  const std::size_t last_frame = file.size() - storage::step_header_bytes - frames_of(file).steps.back().size();
  for (std::size_t at = 0; at < last_frame; ++at)
    ASSERT_THAT(error_of([&] { frames_of(with_bit_flipped(file, at)); }), HasSubstr("it is damaged")) << at;
}

TEST_F(SaveFiles, ASectorOfZerosIsDamageOnlyIfALaterFrameSaysThatItWasFlushed) {
  const std::size_t sector = ((base_bytes / 512) + 2) * 512;
  EXPECT_NE(frames_of(std::string(file).replace(sector, 512, 512, '\0')).torn_bytes, 0);
  bank.saves.tick(70);
  EXPECT_THAT(error_of([&] { frames_of(bank.saves.saved().replace(sector, 512, 512, '\0')); }),
              HasSubstr("it is damaged: the frame at byte"));
}

TEST_F(SaveFiles, AStopLeavesABaseAlone) {
  bank.saves.stop();
  EXPECT_THAT(frames_of(bank.saves.saved()).steps, ::testing::IsEmpty());
  bank.crash();
  EXPECT_EQ(bank.customer.problem(), "");
}

}  // namespace
}  // namespace tickflock::testing
