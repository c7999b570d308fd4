tickflock_library(client
  SOURCES discovery.cpp host_lookup.cpp network.cpp udp_connection.cpp url.cpp websocket_connection.cpp
  PUBLIC tickflock_core tickflock_secure tickflock_os
  PRIVATE OpenSSL::SSL Threads::Threads)
