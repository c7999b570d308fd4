find_package(rapidcheck CONFIG REQUIRED)

tickflock_test(ecs_tests SOURCES context_test.cpp model_test.cpp LINKS tickflock::ecs rapidcheck)
tickflock_test(ecs_system_tests SOURCES systems_test.cpp LINKS tickflock::ecs allocations)

tickflock_program(ecs-trace SOURCES trace/declarations.cpp trace/entities.cpp trace/main.cpp LINKS tickflock::ecs)
add_test(NAME ecs.traces COMMAND tickflock-ecs-trace "${CMAKE_CURRENT_SOURCE_DIR}/traces")

# The examples in docs/ecs.md. They link the ECS and nothing else.
function(ecs_example name expected)
  add_executable(${name} examples/${name}.cpp)
  target_link_libraries(${name} PRIVATE tickflock::ecs)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME ecs.${name} COMMAND ${name})
  set_tests_properties(ecs.${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${expected}$")
endfunction()
ecs_example(hello_world "hello world\n")
ecs_example(click_counter "clicks: 1\nclicks: 3\n")
