tickflock_library(server
  SOURCES addresses.cpp banner.cpp commands.cpp config.cpp lobby.cpp logging.cpp serve.cpp service.cpp tokens.cpp
  PUBLIC tickflock_admin tickflock_storage
  PRIVATE spdlog::spdlog OpenSSL::SSL qrencode $<BUILD_INTERFACE:cpp-jwt::cpp-jwt>)
