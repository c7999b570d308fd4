# libtickflock.so. The browser's module has the same sources, apart from connect.cpp.
add_library(tickflock_c SHARED catalogue.cpp commands.cpp connect.cpp errors.cpp events.cpp matchmaking.cpp replica.cpp scene.cpp
                               session.cpp values.cpp)
add_library(tickflock::c ALIAS tickflock_c)
set_target_properties(tickflock_c PROPERTIES OUTPUT_NAME tickflock EXPORT_NAME c LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                                             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_include_directories(tickflock_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(tickflock_c PRIVATE tickflock::client tickflock_internal)
# It is never unloaded, because a thread of its own may still be looking a host up.
target_link_options(tickflock_c PRIVATE "LINKER:-z,nodelete" "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_property(GLOBAL APPEND PROPERTY tickflock_libraries tickflock_c)
set_property(GLOBAL APPEND PROPERTY tickflock_header_folders "${CMAKE_CURRENT_SOURCE_DIR}/include/")
