tickflock_library(core
  SOURCES binding.cpp client.cpp decoder.cpp interpolator.cpp link.cpp receiving.cpp replica.cpp server_clock.cpp
          session.cpp
  PUBLIC tickflock_ecs tickflock_wire)
