add_library(movers_bots STATIC behaviours.cpp script.cpp)
target_link_libraries(movers_bots PUBLIC tickflock::bots movers_schema tickflock_internal)
tickflock_program(bots SOURCES main.cpp LINKS movers_bots)
