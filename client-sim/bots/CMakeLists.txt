tickflock_library(bots SOURCES program.cpp report.cpp swarm.cpp PUBLIC tickflock_client tickflock_cli)

add_library(movers_bots STATIC movers/behaviours.cpp movers/script.cpp)
target_link_libraries(movers_bots PUBLIC tickflock_bots movers_schema tickflock_internal)
tickflock_program(bots SOURCES movers/main.cpp LINKS movers_bots)
