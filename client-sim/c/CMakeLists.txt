include(TickflockNativeClient.cmake)

# The browser's module has the same sources, apart from those that have sockets.
tickflock_library(c_api
  SOURCES catalogue.cpp commands.cpp connect.cpp discovery.cpp errors.cpp events.cpp matchmaking.cpp replica.cpp scene.cpp
          session.cpp values.cpp
  PUBLIC tickflock_client)
if(WIN32)
  target_sources(tickflock_c_api PRIVATE stay_loaded.cpp)
endif()

# libtickflock.so, or tickflock.dll.
_tickflock_add_c_library(tickflock_c)
add_library(tickflock::c ALIAS tickflock_c)
set_target_properties(tickflock_c PROPERTIES EXPORT_NAME c LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_include_directories(tickflock_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_property(GLOBAL APPEND PROPERTY tickflock_libraries tickflock_c)
