tickflock_library(replication
  SOURCES budget.cpp change_log.cpp encoder.cpp grid.cpp interest.cpp predicted_index.cpp quadtree.cpp replicator.cpp seating.cpp
  PUBLIC tickflock_sim)
target_compile_options(tickflock_replication PRIVATE ${count_bits_natively})
