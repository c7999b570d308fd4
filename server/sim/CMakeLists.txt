tickflock_library(sim SOURCES any_world.cpp edit.cpp input_queue.cpp lines.cpp room_control.cpp sampled_input.cpp sieve.cpp sight.cpp
                  simulation.cpp viewers.cpp visibility.cpp PUBLIC tickflock_ecs tickflock_wire)
