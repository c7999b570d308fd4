add_library(simulation OBJECT main.cpp scenario.cpp)
target_link_libraries(simulation PUBLIC tickflock::testing tickflock_cli movers_game spdlog::spdlog tickflock_internal)
tickflock_program(simulate LINKS simulation)
# A sanitizer makes each seed ten times as slow.
add_test(NAME simulation COMMAND tickflock-simulate --seeds $<IF:$<CONFIG:Release>,300,100>)
set_tests_properties(simulation PROPERTIES PROCESSORS 2)

# Builds the simulation with one line of the engine changed, and expects it to notice. The changed file is linked
# ahead of the library that has the real one.
function(plant_bug name file right wrong)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${file}")
  file(READ "${PROJECT_SOURCE_DIR}/${file}" source)
  string(REPLACE "${right}" "${wrong}" planted "${source}")
  if(planted STREQUAL source)
    message(FATAL_ERROR "${file} no longer has \"${right}\"; plant the bug ${name} elsewhere")
  endif()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@planted@" @ONLY)
  add_executable(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE simulation)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME simulation.catches_${name} COMMAND ${name} --seeds 300)
  set_tests_properties(simulation.catches_${name} PROPERTIES PASS_REGULAR_EXPRESSION "replay it with")
endfunction()

if(CMAKE_BUILD_TYPE STREQUAL "Release")
  plant_bug(too_few_low_bits server/replication/encoder.cpp "travel_[at] += travel[at]" "travel_[at] |= travel[at]")
  plant_bug(late_packets_applied client-sim/core/session.cpp "tick < data.tick || " "")
  plant_bug(commands_not_sent_again client-sim/core/command_queue.cpp "streamed_ = 0" "streamed_ += 0")
endif()
