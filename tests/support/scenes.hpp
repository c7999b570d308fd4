#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <tickflock/testing.hpp>

#include "protocol/wire/messages.hpp"

// What the tests on the virtual network share.
namespace tickflock::testing {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using State = Client::State;

inline constexpr LinkConditions bad_link{.latency = 100ms, .jitter = 30ms, .loss = 0.2, .duplication = 0.05};

inline VirtualNetwork::Options world_of(float size) { return {.settings = {.world_size = size}}; }

inline const wire::ServerPacket& parse(const Packet& packet) {
  return *flatbuffers::GetRoot<wire::ServerPacket>(packet.data());
}
inline bool has_state(const Packet& packet) { return parse(packet).state() != nullptr; }

/// Empties a packet's state and leaves the rest, so that the client acknowledges what it never got.
inline void withhold_state(Packet& packet) {
  if (!has_state(packet)) return;
  std::fill_n(packet.begin() + (parse(packet).state()->data() - packet.data()) - 4, 4, 0);
}

inline bool contains(const Packet& packet, std::string_view text) {
  return !std::ranges::search(packet, text, [](std::uint8_t byte, char letter) {
            return byte == static_cast<std::uint8_t>(letter);
          }).empty();
}

/// The message of what it throws.
template <class Error = std::runtime_error>
std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// Asks for a check and waits for it.
inline Client::Check check(VirtualNetwork& network, Client& client) {
  std::optional<Client::Check> result;
  const auto subscription = client.on_check([&](const Client::Check& outcome) { result = outcome; });
  client.check();
  EXPECT_TRUE(network.run_until([&] { return result.has_value(); }));
  return result.value_or(Client::Check{});
}

}  // namespace tickflock::testing

#define EXPECT_CONVERGES(fixture, player) \
  EXPECT_TRUE((fixture).converge(player)) << (fixture).difference(*(player).client)
