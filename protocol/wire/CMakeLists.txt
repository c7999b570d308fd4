tickflock_library(wire
  SOURCES inputs.cpp nested_table.cpp packed.cpp patch.cpp rotation.cpp simulated_link.cpp stream.cpp table.cpp text_pool.cpp
          value_tree.cpp
  PUBLIC tickflock_schema)
