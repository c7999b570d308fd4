include(TickflockSchema.cmake)
find_program(TICKFLOCK_FLATC flatc REQUIRED)

# The engine's own messages and files. Only its sources include these headers.
set(generated "")
foreach(name schema stored wire)
  set(header "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}_generated.h")
  set(extra "")
  if(name STREQUAL "schema")
    set(extra --gen-object-api)
  endif()
  add_custom_command(
    OUTPUT "${header}"
    COMMAND "${TICKFLOCK_FLATC}" --cpp --scoped-enums ${extra} -o generated "${CMAKE_CURRENT_SOURCE_DIR}/${name}.fbs"
    DEPENDS "${name}.fbs"
    VERBATIM)
  list(APPEND generated "${header}")
endforeach()
add_library(tickflock_messages INTERFACE ${generated})
target_include_directories(tickflock_messages SYSTEM INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_link_libraries(tickflock_messages INTERFACE flatbuffers::flatbuffers)

tickflock_library(schema SOURCES field_reader.cpp schema.cpp PUBLIC tickflock_base)

if(TICKFLOCK_GENERATOR)
  add_executable(tickflock::generate IMPORTED GLOBAL)
  set_target_properties(tickflock::generate PROPERTIES IMPORTED_LOCATION "${TICKFLOCK_GENERATOR}")
  return()
endif()
tickflock_program(generate
  SOURCES generator/cpp_names.cpp generator/cpp_types.cpp generator/csharp.cpp generator/csharp_names.cpp generator/describe.cpp
          generator/describe_fields.cpp generator/header.cpp generator/main.cpp generator/source.cpp generator/source_map.cpp
          generator/typescript.cpp
  LINKS tickflock_schema tickflock_messages)
add_executable(tickflock::generate ALIAS tickflock-generate)
