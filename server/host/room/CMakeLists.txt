tickflock_library(room
  SOURCES join.cpp join_assembler.cpp messages.cpp peer.cpp room.cpp session.cpp simulation.cpp state.cpp transport.cpp
  PUBLIC tickflock_replication
  PRIVATE spdlog::spdlog OpenSSL::SSL)
