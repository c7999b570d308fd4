tickflock_library(admin
  SOURCES inspect.cpp metrics.cpp routes.cpp
  PUBLIC tickflock_net tickflock_cli
  PRIVATE prometheus-cpp::core spdlog::spdlog OpenSSL::SSL)
