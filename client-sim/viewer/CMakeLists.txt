find_package(SDL2 CONFIG REQUIRED)
find_package(OpenGL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

tickflock_program(viewer
  SOURCES list_screen.cpp main.cpp painter.cpp play_screen.cpp views.cpp window.cpp
  LINKS tickflock::client tickflock_cli tickflock_internal movers_schema PkgConfig::imgui SDL2::SDL2 OpenGL::GL)
