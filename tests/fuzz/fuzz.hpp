#pragma once

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <tickflock/basics.hpp>
#include <vector>

namespace tickflock::fuzz {

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::abort();
}

/// The next piece of an input that is a run of pieces, each after its 16-bit length. seeds.py writes the same.
inline std::vector<std::uint8_t> next_piece(Bytes& input, std::size_t max_bytes) {
  const auto take = [&](std::size_t count) {
    const Bytes taken = input.first(std::min(count, input.size()));
    input = input.subspan(taken.size());
    return taken;
  };
  const Bytes length = take(2);
  const Bytes piece = take(length.size() < 2 ? 0 : (length[0] | (std::size_t{length[1]} << 8U)) % (max_bytes + 1));
  return {piece.begin(), piece.end()};
}

}  // namespace tickflock::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {  // NOLINT(misc-definitions-in-headers)
  spdlog::set_level(spdlog::level::off);
  return 0;
}
