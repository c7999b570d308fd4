tickflock_library(room
  SOURCES checksum_scanner.cpp client_profile.cpp crew.cpp door.cpp doorman.cpp embargo.cpp input_buffer.cpp
          input_reader.cpp job_desk.cpp join.cpp join_assembler.cpp notifier.cpp path_check.cpp peer.cpp profiler.cpp
          projection.cpp room.cpp roster.cpp session.cpp switchboard.cpp transport.cpp
  PUBLIC tickflock_replication tickflock_secure
  PRIVATE spdlog::spdlog OpenSSL::SSL)
