include(TickflockPage.cmake)

tickflock_library(net
  SOURCES gate.cpp http.cpp http_connection.cpp http_server.cpp identity.cpp live_room.cpp rooms.cpp threads.cpp
          udp_listener.cpp udp_socket.cpp websocket_transport.cpp
  PUBLIC tickflock_room
  PRIVATE spdlog::spdlog OpenSSL::SSL Threads::Threads)
