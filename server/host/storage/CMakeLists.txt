find_path(TICKFLOCK_XXHASH xxhash.h REQUIRED)

tickflock_library(storage
  SOURCES change_tracker.cpp changes_format.cpp checksum.cpp chore_threads.cpp data_dir.cpp disk_watch.cpp file.cpp
          folder_keeper.cpp frames.cpp journal.cpp match_format.cpp patience.cpp real_folder.cpp recorder.cpp
          recording_file.cpp recovery.cpp replay.cpp room_replay.cpp save_chores.cpp save_file.cpp save_format.cpp
          save_frames.cpp saver.cpp session_format.cpp session_tracker.cpp sight_format.cpp translation.cpp
          world_format.cpp world_merger.cpp
  PUBLIC tickflock_room tickflock_os
  PRIVATE spdlog::spdlog Threads::Threads)
target_include_directories(tickflock_storage SYSTEM PRIVATE "${TICKFLOCK_XXHASH}")
