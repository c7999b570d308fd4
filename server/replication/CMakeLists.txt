tickflock_library(replication
  SOURCES budget.cpp encoder.cpp grid.cpp replicator.cpp seating.cpp viewer.cpp
  PUBLIC tickflock_protocol)
