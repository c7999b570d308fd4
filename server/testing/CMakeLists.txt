tickflock_library(testing SOURCES virtual_network.cpp virtual_server.cpp PUBLIC tickflock_lobby tickflock_storage tickflock::client
                  PRIVATE spdlog::spdlog)
