tickflock_library(sim SOURCES sampled_input.cpp simulation.cpp PUBLIC tickflock_ecs tickflock_wire)
