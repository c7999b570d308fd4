find_package(benchmark CONFIG REQUIRED)
find_path(ENTT_INCLUDE_DIR entt/entt.hpp HINTS "${PROJECT_SOURCE_DIR}/build/entt/include")

tickflock_program(bench-ecs SOURCES ecs_arrays.cpp ecs_main.cpp ecs_tickflock.cpp LINKS tickflock::ecs tickflock_base benchmark::benchmark fmt::fmt)
if(ENTT_INCLUDE_DIR)
  target_sources(tickflock-bench-ecs PRIVATE ecs_entt.cpp)
  target_include_directories(tickflock-bench-ecs SYSTEM PRIVATE "${ENTT_INCLUDE_DIR}")
  set_source_files_properties(ecs_main.cpp PROPERTIES COMPILE_DEFINITIONS WITH_ENTT)
endif()

tickflock_program(bench-worst SOURCES worst.cpp LINKS tickflock::testing tickflock_scheduler movers_game tickflock_internal spdlog::spdlog)
tickflock_program(bench-floor SOURCES floor.cpp LINKS tickflock_transport tickflock_cli tickflock_internal OpenSSL::SSL)
tickflock_program(bench-attacker SOURCES attacker.cpp LINKS tickflock::client tickflock_cli movers_schema tickflock_internal OpenSSL::SSL)
tickflock_program(bench-feel SOURCES feel/bridge.cpp feel/main.cpp LINKS tickflock::testing tickflock::bots tickflock_cli arena_schema tickflock_internal spdlog::spdlog)
