tickflock_library(inspection
  SOURCES clients.cpp costs.cpp edits.cpp entities.cpp inspect.cpp player_view.cpp query.cpp query_match.cpp recording.cpp
          requests.cpp survey.cpp world_map.cpp
  PUBLIC tickflock_scheduler tickflock_cli
  PRIVATE spdlog::spdlog)
# Most of the time for each file would go on the JSON library.
set_target_properties(tickflock_inspection PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
