# Stands alone: add_subdirectory() on this folder gives tickflock::ecs, which needs only the standard library.
add_library(tickflock_ecs STATIC changes.cpp entities.cpp feature.cpp groups.cpp saving.cpp signal.cpp storage.cpp text.cpp)
add_library(tickflock::ecs ALIAS tickflock_ecs)
target_include_directories(tickflock_ecs PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(tickflock_ecs PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(tickflock_ecs PUBLIC cxx_std_20)
