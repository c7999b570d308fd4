tickflock_library(room
  SOURCES join.cpp join_assembler.cpp messages.cpp peer.cpp room.cpp session.cpp state.cpp transport.cpp
  PUBLIC tickflock_replication tickflock_secure
  PRIVATE spdlog::spdlog OpenSSL::SSL)
