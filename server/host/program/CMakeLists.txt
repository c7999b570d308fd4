tickflock_library(server
  SOURCES addresses.cpp banner.cpp commands.cpp config.cpp logging.cpp serve.cpp service.cpp tokens.cpp
  PUBLIC tickflock_admin
  PRIVATE spdlog::spdlog OpenSSL::SSL $<BUILD_INTERFACE:cpp-jwt::cpp-jwt>)
