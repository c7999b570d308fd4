tickflock_library(testing SOURCES virtual_network.cpp PUBLIC tickflock_storage tickflock::client)
