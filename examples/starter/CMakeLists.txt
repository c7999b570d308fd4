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
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" page/*)
list(FILTER page_files EXCLUDE REGEX "/\\.|~$|/node_modules/|/tsconfig\\.json$")
list(TRANSFORM page_files PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE page_sources)
add_custom_command(
  OUTPUT "${page}/main.js"
  COMMAND "${ESBUILD}" "${PROJECT_SOURCE_DIR}/page/main.ts" "--outdir=${page}" --bundle --format=esm --target=es2022
          --external:./tickflock.mjs --log-level=warning
  DEPENDS ${page_sources}
  VERBATIM)
# Every file but the TypeScript is served as it is.
list(FILTER page_files EXCLUDE REGEX "\\.ts$")
set(served "${page}/main.js" "${page}/tickflock.mjs")
foreach(file IN LISTS page_files)
  set(copy "${CMAKE_CURRENT_BINARY_DIR}/${file}")
  add_custom_command(OUTPUT "${copy}" COMMAND "${CMAKE_COMMAND}" -E copy "${PROJECT_SOURCE_DIR}/${file}" "${copy}"
                     DEPENDS "${PROJECT_SOURCE_DIR}/${file}" VERBATIM)
  list(APPEND served "${copy}")
endforeach()
tickflock_embed_page(starter-server game_page "${page}" ${served} starter_web_client)

find_package(GTest)
if(GTest_FOUND)
  enable_testing()
  add_executable(starter-test src/game_test.cpp)
  target_link_libraries(starter-test PRIVATE starter_systems tickflock::testing GTest::gtest_main)
  add_test(NAME starter COMMAND starter-test)
endif()
