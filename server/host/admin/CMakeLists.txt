tickflock_library(admin
  SOURCES agones.cpp agones_players.cpp health.cpp http_client.cpp metrics.cpp operate.cpp routes.cpp
  PUBLIC tickflock_inspection
  PRIVATE prometheus-cpp::core spdlog::spdlog OpenSSL::SSL)
tickflock_embed_page(tickflock_admin tickflock_inspector_page "${tickflock_pages}/inspector" tickflock_inspector "${tickflock_pages}/inspector/main.js")
