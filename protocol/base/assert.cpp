#include "protocol/base/assert.hpp"

#include <cstdio>
#include <cstdlib>

namespace tickflock::protocol {

void assertion_failed(const char* condition, const char* file, int line) {
  static_cast<void>(std::fprintf(stderr, "Tickflock has a bug: %s is false at %s:%d\n", condition, file, line));
  std::abort();
}

}  // namespace tickflock::protocol
