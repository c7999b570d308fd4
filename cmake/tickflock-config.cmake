# find_package(tickflock) gives tickflock::ecs, ::server, ::client, ::bots and ::testing, tickflock_add_schema() and
# tickflock_embed_page(). With COMPONENTS ecs it gives tickflock::ecs alone, and looks for no other library.
foreach(_tickflock_component IN LISTS tickflock_FIND_COMPONENTS)
  if(_tickflock_component MATCHES "^(ecs|server|client|bots|testing)$")
    set(tickflock_${_tickflock_component}_FOUND TRUE)
  elseif(tickflock_FIND_REQUIRED_${_tickflock_component})
    set(tickflock_FOUND FALSE)
    set(tickflock_NOT_FOUND_MESSAGE "there is no component ${_tickflock_component}; there are ecs, server, client, bots and testing")
    return()
  endif()
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/tickflock-ecs-targets.cmake")
if(tickflock_FIND_COMPONENTS STREQUAL "ecs")
  return()
endif()

# The libraries are static, so a program links these too. No public header includes them.
include(CMakeFindDependencyMacro)
find_dependency(OpenSSL 3)
find_dependency(Threads)
find_dependency(fmt CONFIG)
find_dependency(spdlog CONFIG)
find_dependency(tomlplusplus CONFIG)
find_dependency(prometheus-cpp CONFIG)

include("${CMAKE_CURRENT_LIST_DIR}/tickflock-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TickflockSchema.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TickflockPage.cmake")
