#pragma once

#include <optional>
#include <string>
#include <string_view>

// A patch turns one run of bytes into another, and is about as long as what differs between them. It knows nothing of
// lists, so it serves for an item that is changed, added, removed or moved, at any depth. It is a run of steps:
//
//   new        a count, and that many bytes to put out
//   copied     a count of old bytes to put out after them; if it is not 0, then
//   from       zigzag(where those begin - where the last copy ended), as a count
//
// Counts are LEB128.
namespace tickflock::protocol {

/// A block has at most this many patches for one value.
inline constexpr std::size_t max_patches = 256;

std::string make_patch(std::string_view before, std::string_view after);
/// Nothing if the patch does not fit `before`, or would make more than `max_bytes`.
std::optional<std::string> apply_patch(std::string_view before, std::string_view patch, std::size_t max_bytes);

}  // namespace tickflock::protocol
