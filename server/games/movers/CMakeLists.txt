add_library(movers_game STATIC movers_game.cpp)
target_include_directories(movers_game INTERFACE .)
target_link_libraries(movers_game PUBLIC movers_schema tickflock::sim)

tickflock_program(server SOURCES main.cpp LINKS movers_game tickflock::server)
tickflock_embed_page(tickflock-server movers_page "${tickflock_pages}/game" tickflock_pages "${tickflock_pages}/tickflock.mjs")
