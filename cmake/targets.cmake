# How this project's folders declare what they build.

set(tickflock_public_libraries server sim core client bots testing)

# Makes tickflock_<name> from this folder, with the headers in its include/, if any. Users know it as
# tickflock::<name> if it is listed above; the others are tickflock::detail_<name>, and may change.
function(tickflock_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  set(known_as ${name})
  if(NOT name IN_LIST tickflock_public_libraries)
    set(known_as detail_${name})
  endif()
  add_library(tickflock_${name} STATIC ${arg_SOURCES})
  add_library(tickflock::${known_as} ALIAS tickflock_${name})
  set_target_properties(tickflock_${name} PROPERTIES EXPORT_NAME ${known_as} POSITION_INDEPENDENT_CODE ON)
  set_property(GLOBAL APPEND PROPERTY tickflock_libraries tickflock_${name})
  target_compile_features(tickflock_${name} PUBLIC cxx_std_20)
  target_link_libraries(tickflock_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE} fmt::fmt $<BUILD_INTERFACE:tickflock_internal>)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/include")
    target_include_directories(tickflock_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    set_property(GLOBAL APPEND PROPERTY tickflock_header_folders "${CMAKE_CURRENT_SOURCE_DIR}/include/")
  endif()
endfunction()

function(tickflock_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINKS" ${ARGN})
  add_executable(tickflock-${name} ${arg_SOURCES})
  target_link_libraries(tickflock-${name} PRIVATE ${arg_LINKS})
endfunction()
