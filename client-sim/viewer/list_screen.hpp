#pragma once

#include <array>
#include <optional>
#include <string>
#include <tickflock/discovery.hpp>

namespace movers {

/// The servers on the LAN with their rooms, and a box for any other address.
class ListScreen {
 public:
  ListScreen(std::uint16_t port, std::string error) : discovery_(port), error_(std::move(error)) {}

  /// Draws one frame, and returns the address that the player chose in it.
  std::optional<std::string> frame(tickflock::Time now);

 private:
  tickflock::Discovery discovery_;
  std::string error_;
  std::array<char, 256> typed_{};
};

}  // namespace movers
