tickflock_library(core
  SOURCES binding.cpp channel.cpp client.cpp decoder.cpp interpolator.cpp receiving.cpp replica.cpp server_clock.cpp
          session.cpp
  PUBLIC tickflock_ecs tickflock_wire)
