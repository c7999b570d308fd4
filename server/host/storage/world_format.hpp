#pragma once

#include <cstring>

#include "server/host/room/state.hpp"
#include "server/host/storage/translation.hpp"
#include "stored_generated.h"

// What saves and recordings have in common. The readers check all that they read, and throw BadFile.
namespace tickflock::storage {

using Builder = flatbuffers::FlatBufferBuilder;
using StoredInputs = flatbuffers::Vector<flatbuffers::Offset<stored::Input>>;
using StoredFields = flatbuffers::Vector<flatbuffers::Offset<stored::Values>>;

/// The most that FlatBuffers adds around a list.
inline constexpr std::size_t table_overhead_bytes = 64;

/// About what write_world() takes. Throws std::length_error if that is too much for a frame.
std::size_t stored_size(const sim::State& state);
flatbuffers::Offset<stored::World> write_world(Builder& builder, const sim::State& state);
sim::State read_world(const stored::World& world, const Translation& translation);

flatbuffers::Offset<StoredFields> write_fields(Builder& builder, const detail::FieldValues& fields);
/// The values of `count` entities.
detail::FieldValues read_fields(const StoredFields& from, std::size_t count, const Type& stored, const Type& own);
void check_generations(std::span<const std::uint32_t> generations);

/// Leaves the field out if there are none.
flatbuffers::Offset<StoredInputs> write_inputs(Builder& builder, const detail::InputQueue& inputs);
void read_inputs(const StoredInputs* inputs, const Translation& translation, detail::InputQueue& queue);

/// FlatBuffers' verifier does not check that a list is aligned, so it is copied before it is read. `from` may be null.
template <class T>
std::vector<T> copy_of(const flatbuffers::Vector<T>* from) {
  std::vector<T> values(from != nullptr ? from->size() : 0);
  if (!values.empty()) std::memcpy(values.data(), from->Data(), values.size() * sizeof(T));
  return values;
}

/// Leaves the field out if there are none.
template <class T>
flatbuffers::Offset<flatbuffers::Vector<T>> put_tables(Builder& builder, const std::vector<T>& tables) {
  return tables.empty() ? 0 : builder.CreateVector(tables);
}

/// `tables` may be null.
template <class T, class Visit>
void for_each_table(const flatbuffers::Vector<flatbuffers::Offset<T>>* tables, Visit visit) {
  if (tables == nullptr) return;
  for (const T* table : *tables) visit(*table);
}

/// For a required field, which protocol::put() would leave out when it is empty.
inline auto put_bytes(Builder& builder, Bytes bytes) {
  static constexpr std::uint8_t none = 0;
  return builder.CreateVector(bytes.empty() ? &none : bytes.data(), bytes.size());
}

}  // namespace tickflock::storage
