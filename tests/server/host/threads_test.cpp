#include "server/os/threads.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <thread>
#include <tickflock/discovery.hpp>

#include "protocol/secure/dtls.hpp"
#include "protocol/wire/discovery.hpp"
#include "tests/server/host/real_server.hpp"

namespace tickflock::host {
namespace {

TEST_F(RealServer, AnExceptionClosesItsRoomAloneAndMainOpensAgain) {
  Client& bystander = join("udp", "calm");
  for (const char* room : {"doomed", "main"}) {
    Client& victim = join("ws", room);
    victim.send(lab::Order{-1});
    EXPECT_TRUE(run_until([&] { return victim.state() == State::closed; }));
    EXPECT_EQ(victim.goodbye().reason, Reason::room_failed);
  }
  bystander.send(lab::Order{1});
  EXPECT_TRUE(run_until([&] { return bystander.replica().size() == 1; }));
  EXPECT_EQ(join("udp").replica().size(), 0);
  EXPECT_EQ(service.rooms().totals().failures, 2);
  EXPECT_EQ(service.counters().sessions, 2);
}

TEST_F(RealServer, ASessionMovesBetweenTransportsAndLosesNoCommand) {
  Client& client = join("udp");
  std::size_t sent = 0;
  for (const char* scheme : {"ws", "udp", "wss", "udp"}) {
    const std::uint64_t reconnects = client.stats().reconnects;
    client.send(lab::Order{static_cast<int>(sent++)});
    client.update(Clock::now());
    client.reconnect(endpoint(scheme));
    client.send(lab::Order{static_cast<int>(sent++)});
    EXPECT_TRUE(run_until([&] {
      return client.stats().reconnects > reconnects && client.pending_commands() == 0 && client.replica().whole();
    }));
  }
  EXPECT_EQ(client.welcome().player, 1);
  EXPECT_TRUE(run_until([&] { return client.replica().size() == sent; })) << client.replica().size();
}

TEST_F(RealServer, AbandonedHandshakesAreLimitedTimedOutAndLockNobodyOut) {
  const protocol::SslContext context = protocol::make_ssl_context(true);
  std::deque<UdpSocket> sockets;
  for (int count = 0; count < 8; ++count) {
    UdpSocket& socket = sockets.emplace_back("127.0.0.1", 0, UdpSocket::Mode::plain);
    const UdpPath server{{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, 127, 0, 0, 1}, service.port()}};
    std::size_t sent = 0;
    protocol::Dtls dtls(*context, protocol::Dtls::Side::client, [&](Bytes datagram) {
      socket.send(server, datagram), UdpSocket::flush(), sent = datagram.size();
    });
    dtls.next_packet();
    std::span<const UdpSocket::Datagram> answers;
    ASSERT_TRUE(run_until([&] { return !(answers = socket.receive()).empty(); }));
    EXPECT_LT(answers[0].bytes.size(), sent);  // a forged sender gains no amplification
    dtls.feed(answers[0].bytes);
    dtls.next_packet();
  }
  join("udp");
  const Counters& counters = service.counters();
  EXPECT_TRUE(run_until(
      [&] { return counters.of(Refusal::handshake_time) > 0 && counters.of(Refusal::pending_handshakes) > 0; }));
}

TEST_F(RealServer, DiscoveryNeverAnswersWithMoreThanItWasAsked) {
  for (int room = 0; room < 12; ++room) join("udp", std::string(30, 'r') + std::to_string(room));
  FrontDesk desk({"name", "lab", false, {}}, service.rooms());
  for (std::size_t padding = 0; padding < 1200; padding += 7) {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(wire::CreateDiscovery(builder, protocol::put(builder, std::vector<std::uint8_t>(padding))),
                   protocol::question_identifier);
    const std::vector<std::uint8_t> answer = desk.answer({builder.GetBufferPointer(), builder.GetSize()}, Clock::now());
    EXPECT_LE(answer.size(), builder.GetSize());
    EXPECT_TRUE(desk.answer(answer, Clock::now()).empty());
  }
  Discovery discovery(service.port(), "127.0.0.1");
  EXPECT_TRUE(run_until([&] {
    return discovery.update(Clock::now()), !discovery.servers().empty() && discovery.servers()[0].rooms.size() == 13;
  }));
}

TEST(TickSchedule, DoesNotDriftAndCatchesUpOnlyALittle) {
  const Time start = Time() + 1h;
  TickSchedule schedule(start, 30);
  for (int tick = 0; tick < 30 * 3600; ++tick) ASSERT_EQ(schedule.advance(schedule.deadline() + 20ms), 0);
  EXPECT_EQ(schedule.deadline(), start + 1h);
  EXPECT_EQ(schedule.advance(start + 1h + 1s + 1ms), 30 - TickSchedule::max_catch_up_ticks);
  EXPECT_EQ(schedule.deadline(), start + 1h + 900ms);
}

TEST(UsableCores, FollowTheContainersLimit) {
  const std::filesystem::path root = ::testing::TempDir() + "cgroup-" + std::to_string(getpid());
  std::filesystem::create_directories(root / "pod");
  std::ofstream(root / "self") << "0::/pod\n";
  std::ofstream(root / "pod/cpu.max") << "max 100000\n";
  EXPECT_EQ(os::usable_cores(root, root / "self"), os::usable_cores(root / "none", root / "none"));
  std::ofstream(root / "pod/cpu.max") << "50000 100000\n";
  EXPECT_EQ(os::usable_cores(root, root / "self"), 1);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace tickflock::host
