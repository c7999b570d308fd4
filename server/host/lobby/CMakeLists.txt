tickflock_library(lobby
  SOURCES directory.cpp json_of.cpp json_reader.cpp lobby.cpp matchmaking.cpp options.cpp reply.cpp token_keys.cpp tokens.cpp
  PUBLIC tickflock_room tickflock_os
  PRIVATE spdlog::spdlog OpenSSL::SSL $<BUILD_INTERFACE:cpp-jwt::cpp-jwt>)
