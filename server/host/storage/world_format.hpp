#pragma once

#include "server/host/room/state.hpp"
#include "server/host/storage/translation.hpp"
#include "stored_generated.h"

// What saves and recordings have in common. The readers check all that they read, and throw BadFile.
namespace tickflock::storage {

using Builder = flatbuffers::FlatBufferBuilder;
using StoredInputs = flatbuffers::Vector<flatbuffers::Offset<stored::Input>>;

/// About what write_world() takes. Throws std::length_error if that is too much for a frame.
std::size_t stored_size(const sim::State& state);
flatbuffers::Offset<stored::World> write_world(Builder& builder, const sim::State& state);
sim::State read_world(const stored::World& world, const Translation& translation);

/// Leaves the field out if there are none.
flatbuffers::Offset<StoredInputs> write_inputs(Builder& builder, const detail::InputQueue& inputs);
void read_inputs(const StoredInputs* inputs, const Translation& translation, detail::InputQueue& queue);

/// For a required field, which protocol::put() would leave out when it is empty.
inline auto put_bytes(Builder& builder, Bytes bytes) {
  static constexpr std::uint8_t none = 0;
  return builder.CreateVector(bytes.empty() ? &none : bytes.data(), bytes.size());
}

}  // namespace tickflock::storage
