# tickflock_add_native_client(<target> SCHEMA <schema target> HEADER <header> SET_UP <function> [SOURCES <files>...])
#
# Makes <target>, the C library with a game's shared systems inside, so that a client in C or C# can predict. It is
# <target>/libtickflock.so of the current binary folder, or <target>/tickflock.dll, and takes the plain one's place.
# <function>, which <header> declares, takes the game's World and adds those systems to it. <files> are the other
# sources that they need, if any.
function(tickflock_add_native_client target)
  cmake_parse_arguments(arg "" "SCHEMA;HEADER;SET_UP" "SOURCES" ${ARGN})
  foreach(needed SCHEMA HEADER SET_UP)
    if(NOT arg_${needed})
      message(FATAL_ERROR "tickflock_add_native_client(${target}) needs ${needed}")
    endif()
  endforeach()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  _tickflock_write_rules("${folder}/rules.cpp" "${arg_HEADER}" "${arg_SET_UP}")
  _tickflock_add_c_library(${target} "${folder}/rules.cpp" ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_SCHEMA})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}" RUNTIME_OUTPUT_DIRECTORY "${folder}"
                                             ARCHIVE_OUTPUT_DIRECTORY "${folder}")
endfunction()

# Writes the source that hands a game's shared systems to the C API as its library loads.
function(_tickflock_write_rules source header set_up)
  get_filename_component(header "${header}" ABSOLUTE)
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [=[
#include "@header@"
#include <tickflock/detail/rules.hpp>
static const tickflock::detail::Rules tickflock_rules = tickflock::detail::rules_of(std::function(@set_up@));
[[maybe_unused]] static const auto* const tickflock_linked = tickflock::detail::linked_rules = &tickflock_rules;
]=])
endfunction()

# A shared library that exports the C API and nothing else, with these sources added.
function(_tickflock_add_c_library target)
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  add_library(${target} SHARED "${exports}" ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tickflock LINKER_LANGUAGE CXX LINK_DEPENDS "${exports}")
  target_link_libraries(${target} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,tickflock::detail_c_api>")
  target_link_options(${target} PRIVATE -Xlinker "--version-script=${exports}") # LINKER: would split the path at a comma
  if(WIN32)
    set_target_properties(${target} PROPERTIES PREFIX "")
    target_link_options(${target} PRIVATE "LINKER:--export-all-symbols")
  else()
    # It is never unloaded, because a thread of its own may still be looking a host up. For Windows, see stay_loaded.cpp.
    target_link_options(${target} PRIVATE "LINKER:-z,nodelete")
    # The client uses nothing of fmt, which a player's machine may not have.
    target_link_options(${target} PRIVATE "LINKER:--as-needed")
  endif()
endfunction()
