#pragma once

#include <fstream>
#include <iterator>
#include <string>

#include "tests/support/scenes.hpp"

namespace tickflock::testing {

inline std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file) << "cannot read " << path;
  return {std::istreambuf_iterator<char>(file), {}};
}

inline std::string with_bit_flipped(std::string bytes, std::size_t at) {
  bytes[at] = static_cast<char>(static_cast<unsigned char>(bytes[at]) ^ (1U << (at % 8)));
  return bytes;
}

}  // namespace tickflock::testing
