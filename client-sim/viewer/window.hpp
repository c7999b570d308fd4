#pragma once

#include <functional>

struct SDL_Window;

namespace movers {

/// An SDL window with Dear ImGui drawing into it.
class Window {
 public:
  /// Throws std::runtime_error if there is no display.
  Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// Takes input, calls `draw` and shows the result. False once the user has closed it.
  bool frame(const std::function<void()>& draw);

 private:
  SDL_Window* window_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace movers
