tickflock_library(protocol
  SOURCES dtls.cpp interfaces.cpp simulated_link.cpp stream.cpp table.cpp tcp_stream.cpp text.cpp text_pool.cpp tls.cpp
  PUBLIC tickflock_ecs tickflock_schema
  PRIVATE OpenSSL::SSL)
