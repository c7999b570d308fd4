#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace movers {

struct Click {
  double seconds;
  std::size_t bot;
  bool right;
  float x, y;
  std::size_t line;
};

/// Reads lines of "SECONDS BOT right|left X Y", and sorts them by time, keeping the order of those at one time.
/// Throws std::invalid_argument, which names the line.
std::vector<Click> parse_script(std::string_view text, const std::string& origin);

}  // namespace movers
