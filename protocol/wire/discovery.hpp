#pragma once

#include <cstdint>
#include <vector>

#include "protocol/wire/constants.hpp"
#include "protocol/wire/messages.hpp"

// Discovery is one plain datagram each way on the game's UDP port: a Discovery table with one of these identifiers.
namespace tickflock::protocol {

inline constexpr const char* question_identifier = "TFq1";
inline constexpr const char* answer_identifier = "TFa1";

inline const wire::Discovery* read_discovery(Bytes datagram, const char* identifier) {
  return datagram.size() >= 8 && flatbuffers::BufferHasIdentifier(datagram.data(), identifier)
             ? verified<wire::Discovery>(datagram)
             : nullptr;
}

/// Padded, because an answer is never longer than its question.
inline std::vector<std::uint8_t> discovery_question() {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(wire::CreateDiscovery(builder, put(builder, std::vector<std::uint8_t>(max_datagram_bytes - 40))),
                 question_identifier);
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

}  // namespace tickflock::protocol
