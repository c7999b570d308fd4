#pragma once

#include <cstdint>
#include <optional>
#include <tickflock/basics.hpp>
#include <vector>

namespace tickflock::host {

/// Puts a connection's first packet together again, if a long token made it too large to be sent whole.
class JoinAssembler {
 public:
  /// Takes each packet until it returns the first one, which is valid as long as both this and `packet` are. Parts may
  /// come in any order, and more than once. Whatever is no good part is returned as it is, for read_join() to judge.
  std::optional<Bytes> add(Bytes packet);

 private:
  std::vector<std::uint8_t> whole_;
  /// A bit for each part that has not come.
  unsigned missing_ = 0;
};

}  // namespace tickflock::host
