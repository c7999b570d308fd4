tickflock_library(sim SOURCES simulation.cpp PUBLIC tickflock_ecs tickflock_wire)
