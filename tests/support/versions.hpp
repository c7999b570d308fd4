#pragma once

#include <tickflock/virtual_network.hpp>

#include "protocol/wire/messages.hpp"

namespace tickflock::testing {

/// Makes a client's joins claim this version of the protocol, so that the server treats it as one of that version.
inline void claim_version(const Player& player, std::uint8_t version) {
  player.path->to_server = [version](Packet& packet) {
    const auto* join =
        reinterpret_cast<const flatbuffers::Table*>(flatbuffers::GetRoot<wire::ClientPacket>(packet.data())->join());
    if (join != nullptr)
      packet[static_cast<std::size_t>(join->GetAddressOf(wire::Join::VT_VERSION) - packet.data())] = version;
    return true;
  };
}

}  // namespace tickflock::testing
