#include "client-sim/viewer/window.hpp"

#include <SDL.h>
#include <SDL_opengl.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

// Debian 12's Dear ImGui has it under the older name.
#if __has_include(<backends/imgui_impl_sdl2.h>)
#include <backends/imgui_impl_sdl2.h>
#else
#include <backends/imgui_impl_sdl.h>
#endif

#include <stdexcept>
#include <string>

namespace movers {
namespace {

void set_style() {
  ImGui::StyleColorsDark();
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowRounding = 8;
  style.FrameRounding = 5;
  style.WindowPadding = {14, 10};
  style.FramePadding = {10, 6};
  style.ItemSpacing = {8, 6};
  style.Colors[ImGuiCol_WindowBg] = {0.10F, 0.13F, 0.20F, 0.92F};
  style.Colors[ImGuiCol_TextDisabled] = {0.62F, 0.68F, 0.78F, 1};
  ImGui::GetIO().IniFilename = nullptr;
}

}  // namespace

Window::Window() {
  const auto fail = [](const std::string& why) { return std::runtime_error("cannot open a window: " + why); };
  if (SDL_Init(SDL_INIT_VIDEO) != 0) throw fail(SDL_GetError());
  if (std::string(SDL_GetCurrentVideoDriver()) == "offscreen") throw fail("there is no display");
  window_ = SDL_CreateWindow("Tickflock", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, 1100, 720,
                             SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
  context_ = window_ != nullptr ? SDL_GL_CreateContext(window_) : nullptr;
  if (context_ == nullptr) throw fail(SDL_GetError());
  SDL_GL_SetSwapInterval(1);
  ImGui::CreateContext();
  set_style();
  ImGui_ImplSDL2_InitForOpenGL(window_, context_);
  ImGui_ImplOpenGL3_Init("#version 130");
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplSDL2_Shutdown();
  ImGui::DestroyContext();
  SDL_GL_DeleteContext(context_);
  SDL_DestroyWindow(window_);
  SDL_Quit();
}

bool Window::frame(const std::function<void()>& draw) {
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    if (event.type == SDL_QUIT) return false;
    ImGui_ImplSDL2_ProcessEvent(&event);
  }
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplSDL2_NewFrame();
  ImGui::NewFrame();
  draw();
  ImGui::Render();
  glClearColor(0.04F, 0.05F, 0.09F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  SDL_GL_SwapWindow(window_);
  return true;
}

}  // namespace movers
