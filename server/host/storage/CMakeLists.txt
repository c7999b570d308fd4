find_path(TICKFLOCK_XXHASH xxhash.h REQUIRED)

tickflock_library(storage
  SOURCES checksum.cpp data_dir.cpp disk_watch.cpp file.cpp folder_keeper.cpp frames.cpp match_format.cpp recorder.cpp
          recording_file.cpp replay.cpp save_format.cpp saver.cpp sight_format.cpp translation.cpp world_format.cpp
  PUBLIC tickflock_room tickflock_os
  PRIVATE spdlog::spdlog Threads::Threads)
target_include_directories(tickflock_storage SYSTEM PRIVATE "${TICKFLOCK_XXHASH}")
