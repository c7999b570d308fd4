tickflock_library(server
  SOURCES addresses.cpp banner.cpp commands.cpp config.cpp credentials.cpp lobby.cpp logging.cpp precision.cpp serve.cpp
          service.cpp signals.cpp token_keys.cpp tokens.cpp
  PUBLIC tickflock_admin tickflock_storage
  PRIVATE spdlog::spdlog OpenSSL::SSL qrencode $<BUILD_INTERFACE:cpp-jwt::cpp-jwt>)
