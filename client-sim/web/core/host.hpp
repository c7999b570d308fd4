#pragma once

#include <tickflock.h>

#include <cstddef>
#include <cstdint>

// What the module asks of JavaScript. lib/wasm.ts provides it. Each call is about the client whose call is under way.
#ifdef __wasm__
#define TICKFLOCK_IMPORT(name) __attribute__((import_module("host"), import_name(name)))
#define TICKFLOCK_EXPORT(name) extern "C" __attribute__((export_name(name)))
#else  // for the linter
#define TICKFLOCK_IMPORT(name)
#define TICKFLOCK_EXPORT(name) extern "C"
#endif

namespace tickflock::web {

enum class SocketState : std::uint8_t { connecting, open, lost, forbidden };

/// Opens the client's one WebSocket. Its packets are to be handed to web_receive() with `connection`.
TICKFLOCK_IMPORT("dial") void dial(void* connection, std::uint32_t port, const char* target);
TICKFLOCK_IMPORT("socketState") SocketState socket_state();
TICKFLOCK_IMPORT("send") void send_packet(const std::uint8_t* packet, std::size_t size);
TICKFLOCK_IMPORT("hangUp") void hang_up();
TICKFLOCK_IMPORT("handle") void handle(void* user, const tickflock_event* event);
/// Throws in JavaScript.
[[noreturn]] TICKFLOCK_IMPORT("crash") void crash(const char* message);

}  // namespace tickflock::web
