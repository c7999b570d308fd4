#pragma once

#include <flatbuffers/flatbuffers.h>

#include <string>
#include <tickflock/basics.hpp>
#include <vector>

// A TextMap in a message or a file: a name, its value, the next name, and so on.
namespace tickflock::protocol {

using Pairs = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;

/// Leaves the field out if there are none.
inline flatbuffers::Offset<Pairs> put_pairs(flatbuffers::FlatBufferBuilder& builder, const TextMap& texts) {
  if (texts.empty()) return 0;
  std::vector<flatbuffers::Offset<flatbuffers::String>> all;
  for (const auto& [name, value] : texts) {
    all.push_back(builder.CreateString(name));
    all.push_back(builder.CreateString(value));
  }
  return builder.CreateVector(all);
}

/// Strings can share their bytes, so the size of a buffer is no bound. Ask this before reading them.
inline std::size_t text_bytes(const Pairs* pairs) {
  std::size_t bytes = 0;
  for (flatbuffers::uoffset_t at = 0; pairs != nullptr && at < pairs->size(); ++at) bytes += pairs->Get(at)->size();
  return bytes;
}

inline std::size_t text_bytes(const TextMap& texts) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : texts) bytes += name.size() + value.size();
  return bytes;
}

inline TextMap read_pairs(const Pairs* pairs) {
  TextMap texts;
  for (flatbuffers::uoffset_t at = 0; pairs != nullptr && at + 1 < pairs->size(); at += 2)
    texts.emplace(pairs->Get(at)->str(), pairs->Get(at + 1)->str());
  return texts;
}

}  // namespace tickflock::protocol
