#include "protocol/wire/stream.hpp"

#include <gtest/gtest.h>

#include <tickflock/detail/table.hpp>

#include "protocol/base/text.hpp"
#include "protocol/wire/block.hpp"
#include "protocol/wire/constants.hpp"
#include "protocol/wire/simulated_link.hpp"

namespace tickflock::protocol {
namespace {

using Message = std::vector<std::uint8_t>;

TEST(Stream, MessagesOfAnySizeSurviveLossReorderingAndDuplication) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(::testing::Message() << "seed " << seed);
    Random random(seed);
    StreamSender sender;
    StreamReceiver receiver(100'000);
    std::vector<Message> sent;
    std::vector<Message> received;
    for (int count = 0; count < 30; ++count)
      sender.push(sent.emplace_back(random.below(count % 10 == 0 ? 80'000 : 50), static_cast<std::uint8_t>(count)));
    std::vector<std::pair<std::uint64_t, Message>> in_flight;
    for (Time now; received.size() < sent.size() && now < Time() + 60s; now += 10ms) {
      sender.rewind_if_stalled(now, 50ms);
      while (sender.has_segment()) {
        const auto segment = sender.next_segment(1 + random.below(1000), now);
        for (std::uint32_t copies = random.below(3); copies > 0; --copies)
          in_flight.emplace_back(segment.offset, Message(segment.bytes.begin(), segment.bytes.end()));
      }
      std::ranges::shuffle(in_flight, random);
      for (std::size_t count = (in_flight.size() + 1) / 2; count > 0; --count, in_flight.pop_back())
        receiver.receive(in_flight.back().first, in_flight.back().second);
      while (const auto message = receiver.next_message()) received.emplace_back(message->begin(), message->end());
      if (random.chance(0.7)) sender.acknowledge(receiver.consumed(), receiver.held(), now);
    }
    EXPECT_EQ(received, sent);
  }
}

TEST(Stream, AMessageOverTheLimitIsReportedBeforeItIsStored) {
  StreamReceiver receiver(100);
  receiver.receive(0, Message{101, 0, 0, 0});
  EXPECT_FALSE(receiver.next_message());
  EXPECT_TRUE(receiver.overflowed());
}

TEST(Stream, BytesAndAcknowledgementsOutsideTheWindowAreIgnored) {
  StreamReceiver receiver(100);
  receiver.receive(~std::uint64_t{0} - 1, Message(8));
  receiver.receive(stream_window_bytes, Message(8));
  EXPECT_FALSE(receiver.has_unread());
  StreamSender sender;
  sender.push(Message(8));
  sender.acknowledge(12, 0, {});
  EXPECT_EQ(sender.acknowledged(), 0);
}

TEST(Block, SetsOfSeatsAndVaryingNumbersReadBackAsWritten) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const Seats candidates = round % 5 == 0 ? all_seats : random() >> random.below(64);
    Seats seats = candidates;
    for (int halvings = round % 7; halvings > 0; --halvings) seats &= random();
    const std::uint64_t number = random() >> random.below(64);
    std::array<std::uint8_t, 96> bytes{};
    BitWriter out(bytes.data());
    put_seats(out, seats, candidates);
    out.put_varying(number);
    BitReader in(Bytes(bytes).first(out.bytes()));
    ASSERT_EQ(get_seats(in, candidates), seats) << round;
    ASSERT_EQ(in.get_varying(), number) << round;
    ASSERT_FALSE(in.failed());
  }
}

TEST(Block, LowBitsRecoverAValueFromAnyWithinTheTravel) {
  for (const Word travel : {1, 2, 63, 64, 8191}) {
    const unsigned width = width_for(static_cast<std::uint64_t>(travel));
    for (const Word value : {-100, 0, 12345}) {
      for (const Word held : {value - travel, value, value + travel})
        EXPECT_EQ(nearest_with_low_bits(held, low_bits(static_cast<std::uint64_t>(value), width), width), value);
    }
  }
  EXPECT_EQ(width_for(8192), whole_width);
}

TEST(Text, APeersTextCannotControlATerminalOrForgeALine) {
  EXPECT_EQ(printable("a\nb\x1b[2J\u00e9"), "a\\x0ab\\x1b[2J\u00e9");
  EXPECT_EQ(printable("\xC2\x9B"), "\\xc2\\x9b");
  EXPECT_EQ(printable("90\u00b0 \xE2\x82!"), "90\u00b0 \\xe2\\x82!");
  EXPECT_EQ(printable("abcdef", 3), "abc...");
  for (const char* bad : {"\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82", "\x80"})
    EXPECT_FALSE(detail::is_utf8(bad));
  EXPECT_TRUE(detail::is_utf8("\U0001F600"));
}

}  // namespace
}  // namespace tickflock::protocol
