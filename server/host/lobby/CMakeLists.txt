tickflock_library(lobby
  SOURCES token_keys.cpp tokens.cpp
  PUBLIC tickflock_room tickflock_os
  PRIVATE spdlog::spdlog OpenSSL::SSL $<BUILD_INTERFACE:cpp-jwt::cpp-jwt>)
