#pragma once

namespace tickflock::protocol {

/// Says where and aborts.
[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace tickflock::protocol

/// States one of the engine's own invariants. It is checked in every build, because a server that plays on from a
/// broken state would save it. Never use it on what a peer, a file or a game can get wrong: that is a returned error.
#define TICKFLOCK_ASSERT(condition)                  \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? void()                                      \
       : ::tickflock::protocol::assertion_failed(#condition, __FILE_NAME__, __LINE__))
