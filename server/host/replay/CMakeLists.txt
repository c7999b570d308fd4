tickflock_library(replay
  SOURCES deck.cpp recording_index.cpp scout.cpp take.cpp
  PUBLIC tickflock_storage
  PRIVATE spdlog::spdlog Threads::Threads)
set_target_properties(tickflock_replay PROPERTIES UNITY_BUILD ON)
