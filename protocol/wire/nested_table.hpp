#pragma once

#include <flatbuffers/flatbuffers.h>

#include "protocol/wire/value_tree.hpp"

// Between a compound field's tree and its place in a FlatBuffers table.
namespace tickflock::detail {

/// Reads a field of a buffer's root, whose start has been verified. On failure it sets `problem` to the rest of a
/// sentence that begins with the field's name.
Node read_nested(const Field& field, Bytes buffer, LongLists long_lists, std::string& problem);

/// A field on its way into a table. FlatBuffers needs all that a table points at to be written before the table starts.
class NestedField {
 public:
  /// The node must outlive it.
  NestedField(flatbuffers::FlatBufferBuilder& builder, const Node& node);
  /// Once the table has started.
  void add_to_table(flatbuffers::FlatBufferBuilder& builder) const;

 private:
  const Node* node_;
  flatbuffers::Offset<void> value_, tags_;
};

}  // namespace tickflock::detail
