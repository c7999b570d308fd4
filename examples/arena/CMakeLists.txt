cmake_minimum_required(VERSION 3.25)
project(arena CXX)
if(NOT TARGET tickflock::server)
  find_package(tickflock REQUIRED)
endif()

tickflock_add_schema(arena_schema arena.fbs)
add_executable(arena-bots bots/main.cpp)
target_link_libraries(arena-bots PRIVATE arena_schema tickflock::bots)
tickflock_add_native_client(arena_native_client SCHEMA arena_schema HEADER shared.hpp SET_UP arena::add_shared_systems)

# The rest runs only on Linux.
if(NOT TARGET tickflock::server)
  return()
endif()
find_package(SQLite3 REQUIRED)
add_executable(arena-server server/main.cpp)
target_link_libraries(arena-server PRIVATE arena_schema tickflock::server SQLite::SQLite3)

set(page "${CMAKE_CURRENT_BINARY_DIR}/page")
tickflock_add_web_client(arena_web_client SCHEMA arena_schema HEADER shared.hpp SET_UP arena::add_shared_systems
                         OUTPUT "${page}/tickflock.mjs")

find_program(ESBUILD esbuild REQUIRED)
file(GLOB page_sources CONFIGURE_DEPENDS page/*)
add_custom_command(
  OUTPUT "${page}/main.js"
  COMMAND "${ESBUILD}" main.ts style.css match.css index.html icon.svg "--outdir=${page}" --bundle --format=esm --target=es2022
          --loader:.html=copy --loader:.svg=copy --external:./tickflock.mjs --log-level=warning
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/page"
  DEPENDS ${page_sources}
  VERBATIM)
tickflock_embed_page(arena-server arena_page "${page}" "${page}/main.js" "${page}/tickflock.mjs" arena_web_client)

find_package(GTest)
if(GTest_FOUND)
  enable_testing()
  add_executable(arena-test game_test.cpp)
  target_link_libraries(arena-test PRIVATE arena_schema tickflock::bots tickflock::testing SQLite::SQLite3 GTest::gtest_main)
  add_test(NAME arena COMMAND arena-test)
endif()
