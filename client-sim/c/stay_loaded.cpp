// Keeps the DLL from being unloaded, because a thread of its own may still be looking a host up.
#include <windows.h>

namespace {

bool pin_this_library() noexcept {
  constexpr DWORD flags = DWORD{GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS} | DWORD{GET_MODULE_HANDLE_EX_FLAG_PIN};
  static const wchar_t inside_it = 0;
  HMODULE library = nullptr;
  return GetModuleHandleExW(flags, &inside_it, &library) != 0;
}

[[maybe_unused]] const bool is_pinned = pin_this_library();

}  // namespace
