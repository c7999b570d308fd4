tickflock_library(wire SOURCES inputs.cpp simulated_link.cpp stream.cpp table.cpp text_pool.cpp PUBLIC tickflock_schema)
