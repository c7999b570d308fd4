// What the server makes of proxies, OpenSSL, long joins and worlds that are too large.
#include <openssl/err.h>

#include <deque>

#include "protocol/secure/dtls.hpp"
#include "server/host/program/precision.hpp"
#include "server/host/room/join_assembler.hpp"
#include "server/host/transport/identity.hpp"
#include "server/host/transport/listening.hpp"
#include "server/host/transport/proxies.hpp"
#include "server/testing/internals.hpp"
#include "tests/support/movers_scene.hpp"

namespace tickflock::testing {
namespace {

using host::TrustedProxies;
using protocol::Dtls;

host::Ip ip(const char* text) { return host::mapped(boost::asio::ip::make_address(text)); }

TEST(Proxies, OnlyWhatATrustedOneAddedIsBelieved) {
  const TrustedProxies proxies = TrustedProxies::parse(" 10.0.0.0/8, ::1 192.0.2.7").value();
  const auto client = [&](const char* peer, const host::ForwardingHeaders& headers) {
    return proxies.client_of(ip(peer), headers).address;
  };
  EXPECT_EQ(client("11.0.0.1", {"198.51.100.1"}), ip("11.0.0.1"));
  EXPECT_EQ(client("10.9.9.9", {"203.0.113.66, 198.51.100.1:4000, 192.0.2.7"}), ip("198.51.100.1"));
  EXPECT_EQ(client("::1", {"nonsense"}), ip("::1"));
  EXPECT_EQ(client("::1", {.standard = R"(For="[2001:db8::1]:80";proto=https, for=10.0.0.1)"}), ip("2001:db8::1"));
  EXPECT_EQ(client("::1", {.addresses = "198.51.100.1", .standard = "for=203.0.113.66"}), ip("198.51.100.1"));

  EXPECT_TRUE(proxies.client_of(ip("::1"), {.schemes = "HTTPS, http"}).used_https);
  EXPECT_TRUE(proxies.client_of(ip("::1"), {.standard = "proto=https"}).used_https);
  EXPECT_FALSE(proxies.client_of(ip("::2"), {.schemes = "https"}).used_https);
  for (const char* wrong : {"localhost", "10.0.0.0/33", "10.0.0.0/", "::/129"})
    EXPECT_FALSE(TrustedProxies::parse(wrong)) << wrong;
}

TEST(AddressLimits, CountAnIpv6NetworkAsOneAddress) {
  EXPECT_EQ(host::limit_key(ip("2001:db8::1")), host::limit_key(ip("2001:db8::ffff:2")));
  EXPECT_NE(host::limit_key(ip("2001:db8::1")), host::limit_key(ip("2001:db8:0:1::1")));
  EXPECT_NE(host::limit_key(ip("192.0.2.1")), host::limit_key(ip("192.0.2.2")));
}

/// Two ends that have shaken hands with the cipher of the test's parameter.
class DtlsPair : public ::testing::TestWithParam<const char*> {
 protected:
  DtlsPair() {
    SSL_set_cipher_list(client.ssl(), GetParam());
    client.next_packet();
    while (!to_server.empty() || !to_client.empty()) {
      deliver(to_server, server);
      deliver(to_client, client);
    }
  }

  /// Returns how many packets came out.
  static int deliver(std::vector<Packet>& datagrams, Dtls& end) {
    int packets = 0;
    for (const Packet& datagram : std::exchange(datagrams, {})) {
      for (end.feed(datagram); end.next_packet();) ++packets;
    }
    return packets;
  }

  static Dtls::Send into(std::vector<Packet>& datagrams) {
    return [&](Bytes datagram) { datagrams.emplace_back(datagram.begin(), datagram.end()); };
  }

  std::string pem = host::Identity::generate_pem();
  std::vector<Packet> to_server, to_client;
  Dtls client{*protocol::make_ssl_context(true), Dtls::Side::client, into(to_server)};
  Dtls server{host::Identity(pem, pem).dtls(), Dtls::Side::server, into(to_client)};
};

TEST_P(DtlsPair, AnErrorOfSomeoneElsesAndADuplicateCloseNothing) {
  client.send(protocol::as_bytes("hello"));
  to_server.push_back(to_server.at(0));
  ERR_raise(ERR_LIB_SYS, ENOENT);
  EXPECT_EQ(deliver(to_server, server), 1);
  EXPECT_EQ(server.error(), "");
}

TEST_P(DtlsPair, ItsOwnAlertClosesItAndNoForgedShortRecordDoes) {
  for (std::uint8_t length = 0; length < 32; ++length) {
    to_server.push_back({21, 254, 253, 0, 1, 0, 0, 0, 0, 0, 99, 0, length});
    to_server.back().resize(13U + length);
  }
  deliver(to_server, server);
  EXPECT_EQ(server.error(), "");
  client.close();
  deliver(to_server, server);
  EXPECT_EQ(server.error(), "the other end closed the connection");
}

INSTANTIATE_TEST_SUITE_P(Ciphers, DtlsPair, ::testing::Values("ECDHE+AESGCM", "ECDHE+CHACHA20"));

TEST(LongJoins, TheLongestTokenArrivesWholeOverABadLink) {
  MoversScene scene;
  std::string token(protocol::max_token_bytes, ' ');
  Random random(1);
  for (char& letter : token) letter = static_cast<char>('a' + (random() % 26));
  internals(scene).check_token = [&](std::string_view given) {
    return host::Grant{.account = "ada", .error = given == token ? "" : "another token"};
  };
  for (int count = 0; count < 10; ++count) {
    const Player& player = scene.connect({.token = token}, bad_link);
    scene.tick(2);
    player.client->set_view({0, 0, 1, 1});  // between two sendings of the join
    EXPECT_CONVERGES(scene, player) << player.client->goodbye().text;
  }
  EXPECT_THAT(error_of<std::invalid_argument>([&] { scene.connect({.token = token + "a"}); }),
              HasSubstr("at most 4096"));
}

TEST(LongJoins, APartThatDoesNotFitIsRefused) {
  const auto is_refused = [](std::uint16_t total, std::uint8_t index, std::size_t size) {
    flatbuffers::FlatBufferBuilder builder;
    const auto part = wire::CreateJoinPart(builder, total, index, builder.CreateVector(Packet(size)));
    wire::ClientPacketBuilder packet(builder);
    packet.add_join_part(part);
    const Bytes bytes = protocol::finish(builder, packet.Finish());
    host::JoinAssembler assembler;
    host::Counters counters;
    const std::optional<Bytes> first = assembler.add(bytes);
    return first && std::holds_alternative<Goodbye>(host::read_join(*first, nullptr, counters));
  };
  EXPECT_FALSE(is_refused(2000, 1, 976));
  EXPECT_TRUE(is_refused(2000, 1, 977));
  EXPECT_TRUE(is_refused(2000, 200, 1024));
  EXPECT_FALSE(is_refused(8192, 0, 1024));
  EXPECT_TRUE(is_refused(8193, 0, 1024));
  EXPECT_TRUE(is_refused(0, 0, 0));
}

TEST(Precision, AWorldThatIsTooLargeIsWarnedOfWithTheLimit) {
  const auto warning = [](float world_size, unsigned tick_rate) {
    return host::precision_warning(movers::Types::schema(), {.tick_rate = tick_rate, .world_size = world_size});
  };
  EXPECT_THAT(warning(1e6F, 240),
              HasSubstr("slower than 3.8 units a second stands still. The limit is --world-size 65536"));
  EXPECT_THAT(warning(1e6F, 30), HasSubstr("The limit is --world-size 262144"));
  EXPECT_EQ(warning(65536, 240), "");
  EXPECT_EQ(warning(262144, 30), "");
}

}  // namespace
}  // namespace tickflock::testing
