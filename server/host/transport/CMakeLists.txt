include(TickflockPage.cmake)

tickflock_library(transport
  SOURCES gate.cpp http.cpp http_connection.cpp http_server.cpp identity.cpp open_files.cpp pages.cpp proxies.cpp
          udp_listener.cpp udp_socket.cpp websocket_transport.cpp
  PUBLIC tickflock_room tickflock_os
  PRIVATE spdlog::spdlog OpenSSL::SSL Threads::Threads)
