#pragma once

#include <string>
#include <tickflock/basics.hpp>
#include <unordered_map>
#include <vector>

namespace tickflock::replication {

/// The recent patches of each compound and long text, so that a client is sent what changed and not the whole value.
///
/// A value's patches are kept while they are smaller than the value. Versions are those of its entity's chunk. A value
/// that has no trail has not changed since the entity came into that chunk.
class PatchLog {
 public:
  struct Patch {
    std::uint32_t version;
    Tick round;
    std::string bytes;
  };
  struct Trail {
    /// The patches lead on from the value at this version.
    std::uint32_t since = 0;
    std::vector<Patch> patches;
    std::size_t bytes = 0;
  };
  /// An entity's slot, and a word's place among its words.
  struct Key {
    std::uint32_t slot;
    std::size_t word;
  };

  void add(Key key, std::uint32_t version, Tick round, std::string_view before, std::string_view after);
  /// A client that is behind this version needs the value whole.
  void begin_again(Key key, std::uint32_t version) { trails_[number_of(key)] = {version}; }
  void forget(Key key) { trails_.erase(number_of(key)); }

  /// Null if there is none.
  [[nodiscard]] const Trail* find(Key key) const;

 private:
  static std::uint64_t number_of(Key key) { return (std::uint64_t{key.slot} << 32U) | key.word; }

  std::unordered_map<std::uint64_t, Trail> trails_;
};

}  // namespace tickflock::replication
