# The client's core and its C API as one WebAssembly module, ${tickflock_wasm}. It is not set if clang cannot make one.
_tickflock_find_wasm_compiler(found)
if(NOT found)
  return()
endif()

# The sources are those of the native libraries, compiled as one file so that all of it can be inlined.
set(native_only "/(assert|connect|discovery|simulated_link|client|interpolator|scene/scene|simulation)\\.cpp$")
set(sources "")
set(include_flags "-I${PROJECT_SOURCE_DIR}")
foreach(library base schema wire ecs sim core c_api)
  get_target_property(folder tickflock_${library} SOURCE_DIR)
  get_target_property(names tickflock_${library} SOURCES)
  list(TRANSFORM names PREPEND "${folder}/")
  list(FILTER names EXCLUDE REGEX "${native_only}")
  list(APPEND sources ${names})
  list(APPEND include_flags "-I${folder}/include")
endforeach()
list(APPEND sources "${CMAKE_CURRENT_SOURCE_DIR}/connect.cpp" "${CMAKE_CURRENT_SOURCE_DIR}/runtime.cpp")
list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")

# What runs only at a join is compiled for size, since every page downloads it. Doing so with the rest too would slow
# decoding by a third. These files come last, so that the headers that they share with the rest are not affected.
set(only_at_a_join "/(field_reader|schema|address|binding|dialer|lobby_request|ticket|matchmaking|connect)\\.cpp")
set(small_sources ${sources})
list(FILTER small_sources INCLUDE REGEX "${only_at_a_join}")
list(FILTER sources EXCLUDE REGEX "${only_at_a_join}")
string(JOIN "" includes ${sources} "#pragma clang attribute push([[clang::minsize]], apply_to = function)\n" ${small_sources}
       "#pragma clang attribute pop\n")
file(CONFIGURE OUTPUT whole.cpp CONTENT "@includes@" @ONLY)

# The two libraries' headers lie among the C library's own, which must stay out of a build for another system.
find_path(TICKFLOCK_BOOST_HEADERS boost/locale/utf.hpp HINTS ${Boost_INCLUDE_DIRS} REQUIRED)
find_path(TICKFLOCK_FLATBUFFERS_HEADERS flatbuffers/flatbuffers.h REQUIRED)
set(headers "${CMAKE_CURRENT_BINARY_DIR}/headers")
file(MAKE_DIRECTORY "${headers}")
file(CREATE_LINK "${TICKFLOCK_BOOST_HEADERS}/boost" "${headers}/boost" SYMBOLIC)
file(CREATE_LINK "${TICKFLOCK_FLATBUFFERS_HEADERS}/flatbuffers" "${headers}/flatbuffers" SYMBOLIC)

# It exports the functions that the TypeScript declares.
set(declarations "${CMAKE_CURRENT_SOURCE_DIR}/../lib/wasm.ts")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${declarations}")
file(READ "${declarations}" text)
string(REGEX MATCHALL "\n  (tickflock_[a-z_]+|malloc|free)\\(" exports "${text}")
list(TRANSFORM exports REPLACE "\n  (.+)\\(" "-Wl,--export=\\1")

# A game links the same object with its shared systems. Without those, the linker leaves the ECS out.
# With the stack first, overflowing it traps. Below 2 GiB, a pointer is the same number in JavaScript.
string(JOIN "\n" link_flags --target=wasm32-wasi -mexec-model=reactor ${exports}
       -Wl,--strip-all,--stack-first,-z,stack-size=1048576,--max-memory=2147483648)
file(CONFIGURE OUTPUT link-flags.txt CONTENT "@link_flags@\n" @ONLY)
set(object "${CMAKE_CURRENT_BINARY_DIR}/core.o")
set(wasm "${CMAKE_CURRENT_BINARY_DIR}/core.wasm")
add_custom_command(
  OUTPUT "${wasm}" "${object}"
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${TICKFLOCK_WASM_CXX}" ${_tickflock_wasm_flags} ${include_flags} -isystem "${headers}"
          -isystem "${PROJECT_BINARY_DIR}/schemas/generated" -MD -MF whole.d -MT "${wasm}" -c whole.cpp -o core.o
  COMMAND "${TICKFLOCK_WASM_CXX}" @link-flags.txt core.o -o "${wasm}"
  DEPENDS tickflock_messages "${CMAKE_CURRENT_BINARY_DIR}/whole.cpp" "${CMAKE_CURRENT_BINARY_DIR}/link-flags.txt"
  DEPFILE whole.d
  COMMENT "Building the client's core as WebAssembly"
  VERBATIM)
set_property(GLOBAL PROPERTY tickflock_web_files "${object}" "${CMAKE_CURRENT_BINARY_DIR}/link-flags.txt" "${pages}/tickflock.mjs")
set_property(GLOBAL PROPERTY tickflock_web_targets tickflock_wasm tickflock_pages)
add_custom_target(tickflock_wasm DEPENDS "${wasm}")
set(tickflock_wasm "${wasm}" PARENT_SCOPE)

if(TICKFLOCK_TESTS)
  # Only so that the compiler's warnings and clang-tidy cover these files too.
  add_library(tickflock_web_core OBJECT connect.cpp runtime.cpp)
  target_link_libraries(tickflock_web_core PRIVATE tickflock::c tickflock::core tickflock_internal)
endif()
