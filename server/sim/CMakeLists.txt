tickflock_library(sim SOURCES sampled_input.cpp sight.cpp simulation.cpp viewers.cpp visibility.cpp PUBLIC tickflock_ecs tickflock_wire)
