// What the C++ runtime lacks in WebAssembly. Nothing there can unwind or catch, so a throw, like a failed assertion,
// becomes an error in JavaScript. The core throws only for a bug or when memory runs out.
#include <cstdlib>
#include <exception>
#include <string>

#include "client-sim/web/core/host.hpp"
#include "protocol/base/assert.hpp"

void tickflock::protocol::assertion_failed(const char* condition, const char* file, int line) {
  web::crash((std::string(condition) + " is false at " + file + ":" + std::to_string(line)).c_str());
}

#ifdef __wasm__
extern "C" void* __cxa_allocate_exception(std::size_t size) noexcept { return std::malloc(size); }
extern "C" void __cxa_throw(void* thrown, void* /*type*/, void* (* /*destroy*/)(void*)) {
  tickflock::web::crash(static_cast<const std::exception*>(thrown)->what());
}
extern "C" void __cxa_rethrow() { tickflock::web::crash("an exception was thrown again"); }

// The standard library's own would print, which takes a tenth of the module.
void std::__libcpp_verbose_abort(const char* format, ...) { tickflock::web::crash(format); }
#endif
