cmake_minimum_required(VERSION 3.25)
project(starter CXX)
if(NOT TARGET tickflock::server)
  # .tickflock is a link to an installation outside /usr, if tickflock-new came from one.
  find_package(tickflock REQUIRED HINTS "${PROJECT_SOURCE_DIR}/.tickflock")
endif()

tickflock_add_schema(starter_schema starter.fbs)
set(shared_sources src/shared.cpp)
set(shared_systems SCHEMA starter_schema HEADER src/game.hpp SET_UP starter::add_shared_systems SOURCES ${shared_sources})

add_executable(starter-bots src/bots.cpp)
target_link_libraries(starter-bots PRIVATE starter_schema tickflock::bots)

# The client's library for C# and C, with the shared systems inside.
tickflock_add_native_client(starter_native_client ${shared_systems})

# The rest runs only on Linux.
if(NOT TARGET tickflock::server)
  return()
endif()

# An edit compiles only its own file again, so keep systems in .cpp files.
add_library(starter_systems STATIC ${shared_sources} src/rules.cpp)
target_link_libraries(starter_systems PUBLIC starter_schema tickflock::server)
target_precompile_headers(starter_systems PRIVATE <tickflock/server.hpp>)
add_executable(starter-server src/main.cpp)
target_link_libraries(starter-server PRIVATE starter_systems)
target_precompile_headers(starter-server REUSE_FROM starter_systems)

# The page is compiled into the server. Its library has the shared systems inside too.
set(page "${CMAKE_CURRENT_BINARY_DIR}/page")
tickflock_add_web_client(starter_web_client ${shared_systems} OUTPUT "${page}/tickflock.mjs")
find_program(ESBUILD esbuild REQUIRED)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS page/*.ts page/*.html)
add_custom_command(
  OUTPUT "${page}/main.js" "${page}/index.html"
  COMMAND "${ESBUILD}" main.ts index.html "--outdir=${page}" --bundle --format=esm --target=es2022 --loader:.html=copy
          --external:./tickflock.mjs --log-level=warning
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/page"
  DEPENDS ${page_sources}
  VERBATIM)
tickflock_embed_page(starter-server game_page "${page}" "${page}/main.js" "${page}/index.html" "${page}/tickflock.mjs" starter_web_client)

find_package(GTest)
if(GTest_FOUND)
  enable_testing()
  add_executable(starter-test src/game_test.cpp)
  target_link_libraries(starter-test PRIVATE starter_systems tickflock::testing GTest::gtest_main)
  add_test(NAME starter COMMAND starter-test)
endif()
