tickflock_library(scheduler
  SOURCES job_pool.cpp live_room.cpp rooms.cpp scheduler.cpp thread_crew.cpp workers.cpp
  PUBLIC tickflock_transport tickflock_lobby tickflock_replay
  PRIVATE spdlog::spdlog Threads::Threads)
