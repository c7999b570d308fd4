find_package(GTest CONFIG REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

tickflock_add_schema(lab_schema support/lab.fbs)
tickflock_add_schema(race_schema support/race.fbs)
tickflock_add_schema(bazaar_schema support/bazaar.fbs)
tickflock_add_schema(club_schema support/club.fbs)
tickflock_add_schema(spies_schema support/spies.fbs)
tickflock_add_schema(scouts_schema support/scouts.fbs)
tickflock_add_schema(flight_schema support/flight.fbs)
tickflock_add_schema(gliding_schema support/gliding.fbs)
tickflock_add_schema(bank_schema support/bank.fbs)
add_library(journaling STATIC support/journaling.cpp support/memory_folder.cpp)
target_link_libraries(journaling PUBLIC tickflock::testing tickflock_internal)
add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC GTest::gmock spdlog::spdlog tickflock_internal)
add_library(allocations OBJECT support/allocations.cpp)
target_link_libraries(allocations PRIVATE tickflock_internal)

# LABEL "threads" marks what ThreadSanitizer runs.
function(tickflock_test name)
  cmake_parse_arguments(arg "" "LABEL" "SOURCES;LINKS" ${ARGN})
  if(NOT arg_LABEL)
    set(arg_LABEL unit)
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE test_main ${arg_LINKS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" UNITY_BUILD ON)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests"
                       PROPERTIES TIMEOUT 300 LABELS "${arg_LABEL}" ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# Runs e2e/test_<name>.py against the programs of this build.
function(tickflock_e2e name)
  add_test(NAME e2e.${name} COMMAND Python3::Interpreter -B -m unittest -v test_${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/e2e")
  set_tests_properties(e2e.${name} PROPERTIES TIMEOUT 900 LABELS "e2e;${ARGN}" ENVIRONMENT "TICKFLOCK_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endfunction()

add_subdirectory(simulation)

# Under a sanitizer, the tests from here on take longer to optimise than that would save.
if(NOT TICKFLOCK_LIBFUZZER)
  add_compile_options($<$<CONFIG:Debug>:-O0>)
endif()

add_subdirectory(fuzz)
add_subdirectory(server/ecs)

tickflock_test(engine_tests
  SOURCES client-sim/bad_paths_test.cpp client-sim/bots_test.cpp client-sim/clock_test.cpp client-sim/export_test.cpp
          client-sim/interpolation_test.cpp protocol/golden_test.cpp protocol/maths_test.cpp protocol/stream_test.cpp
          protocol/versions_test.cpp
          server/games/movers_test.cpp server/host/sessions_test.cpp
          server/replication/convergence_test.cpp server/replication/entities_test.cpp server/replication/grid_test.cpp
          server/storage/replay_test.cpp server/storage/restore_test.cpp
  LINKS journaling movers_game movers_bots lab_schema)
tickflock_test(real_time_tests SOURCES real-time/inputs_test.cpp real-time/prediction_test.cpp real-time/timeline_test.cpp
               LINKS journaling race_schema)
tickflock_test(line_tests SOURCES lines/drawing_test.cpp lines/lines_test.cpp lines/real_time_test.cpp
               LINKS tickflock::testing flight_schema gliding_schema)
tickflock_test(data_tests SOURCES data/compounds_test.cpp data/large_entities_test.cpp data/three_dimensions_test.cpp
               LINKS tickflock::testing bazaar_schema)
tickflock_test(sight_tests SOURCES sight/sight_test.cpp sight/two_worlds_test.cpp
               LINKS tickflock::testing bazaar_schema scouts_schema spies_schema)
tickflock_test(match_tests SOURCES matches/churn_test.cpp matches/control_test.cpp matches/jobs_test.cpp
               matches/matchmaking_test.cpp matches/support.cpp
               LINKS tickflock::testing club_schema)
tickflock_test(journal_tests SOURCES server/storage/journal_test.cpp LINKS journaling bank_schema)
tickflock_test(simulation_tests SOURCES server/sim/simulation_test.cpp LINKS movers_game tickflock::core)
tickflock_add_schema(later_lab_schema server/storage/later/lab.fbs)
tickflock_test(golden_file_tests SOURCES server/storage/golden_test.cpp LINKS tickflock::testing later_lab_schema)
tickflock_add_schema(later_bazaar_schema server/storage/later/bazaar.fbs)
tickflock_test(rename_tests SOURCES server/storage/renames_test.cpp LINKS tickflock::testing later_bazaar_schema)
tickflock_test(allocation_tests SOURCES server/replication/allocation_test.cpp LINKS tickflock::testing movers_game allocations)

tickflock_test(host_tests SOURCES server/host/health_test.cpp server/host/outside_test.cpp server/host/overload_test.cpp
               server/inspector/profiler_test.cpp server/inspector/query_test.cpp
               LINKS tickflock::server tickflock::testing bazaar_schema movers_game OpenSSL::SSL)
tickflock_test(thread_tests SOURCES client-sim/c_api_test.cpp server/host/crew_test.cpp server/host/threads_test.cpp
               server/replay/deck_test.cpp server/storage/saver_test.cpp
               LINKS tickflock::server tickflock::client tickflock::c tickflock::testing flight_schema gliding_schema lab_schema
                     race_schema OpenSSL::SSL LABEL threads)
# As C++ here, for the warnings and the linter. test_installed.py builds it as C.
add_library(c_example OBJECT ../examples/c-client/main.c)
set_source_files_properties(../examples/c-client/main.c PROPERTIES LANGUAGE CXX)
target_link_libraries(c_example PRIVATE tickflock::c)

tickflock_program(troubled-server SOURCES e2e/troubled_server.cpp LINKS tickflock::server movers_game OpenSSL::Crypto)
tickflock_program(bazaar-server SOURCES e2e/bazaar_server.cpp LINKS tickflock::server bazaar_schema tickflock_internal)
tickflock_program(club-server SOURCES e2e/club_server.cpp LINKS tickflock::server club_schema tickflock_internal)
tickflock_program(club-bots SOURCES e2e/club_bots.cpp LINKS tickflock::bots club_schema)
tickflock_program(bank-server SOURCES e2e/bank_server.cpp LINKS tickflock::server bank_schema tickflock_internal)
tickflock_program(bank-customers SOURCES e2e/bank_customers.cpp
                  LINKS tickflock::client tickflock::sim tickflock_cli bank_schema tickflock_internal)
tickflock_embed_page(tickflock-troubled-server exported_page e2e/page)
tickflock_e2e(agones threads)
tickflock_e2e(crashes threads)
tickflock_e2e(credentials threads)
tickflock_e2e(disk threads)
tickflock_e2e(inspector threads)
tickflock_e2e(jobs threads)
tickflock_e2e(matches threads)
tickflock_e2e(overload threads)
tickflock_e2e(proxies threads)
tickflock_e2e(stopping threads)
tickflock_e2e(generator)
tickflock_e2e(operations threads)
tickflock_e2e(security)
tickflock_e2e(reaching threads)
tickflock_e2e(play)
tickflock_e2e(storage threads)
tickflock_e2e(docs)
tickflock_e2e(layers)
# The longest start first.
set_tests_properties(e2e.play PROPERTIES PROCESSORS 2)
set_tests_properties(e2e.agones e2e.play e2e.security e2e.stopping e2e.storage PROPERTIES COST 30)
if(TICKFLOCK_BENCHMARKS)
  tickflock_e2e(arena)
  tickflock_e2e(backend)
  tickflock_e2e(csharp)
endif()
if(TICKFLOCK_VIEWER)
  tickflock_e2e(viewer)
endif()
# A project outside cannot link libraries that were built for a sanitizer.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  tickflock_e2e(compounds)
  tickflock_e2e(random_schemas)
  tickflock_e2e(installed)
  tickflock_e2e(subproject subproject)
  set_tests_properties(e2e.installed PROPERTIES PROCESSORS 2 COST 60)
  set_tests_properties(e2e.subproject PROPERTIES RUN_SERIAL ON)
endif()

add_test(NAME web COMMAND "${TICKFLOCK_NPM}" test --silent WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/client-sim/web")
set_tests_properties(web PROPERTIES TIMEOUT 1800 LABELS web RUN_SERIAL ON ENVIRONMENT "TICKFLOCK_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
