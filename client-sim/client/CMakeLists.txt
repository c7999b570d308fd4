tickflock_library(client
  SOURCES binding.cpp client.cpp decoder.cpp discovery.cpp interpolator.cpp link.cpp network.cpp receiving.cpp replica.cpp server_clock.cpp
          session.cpp udp_connection.cpp url.cpp websocket_connection.cpp
  PUBLIC tickflock_protocol
  PRIVATE OpenSSL::SSL)
