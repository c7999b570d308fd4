include(TickflockPage.cmake)

tickflock_library(net
  SOURCES gate.cpp http.cpp http_connection.cpp http_server.cpp identity.cpp live_room.cpp open_files.cpp proxies.cpp
          rooms.cpp scheduler.cpp threads.cpp udp_listener.cpp udp_socket.cpp websocket_transport.cpp workers.cpp
  PUBLIC tickflock_room tickflock_cli
  PRIVATE spdlog::spdlog OpenSSL::SSL Threads::Threads)
