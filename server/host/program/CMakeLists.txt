tickflock_library(server
  SOURCES addresses.cpp banner.cpp commands.cpp config.cpp credentials.cpp front_desk.cpp http_job.cpp logging.cpp
          precision.cpp serve.cpp service.cpp signals.cpp
  PUBLIC tickflock_admin
  PRIVATE spdlog::spdlog OpenSSL::SSL qrencode)
