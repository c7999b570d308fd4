tickflock_library(replication
  SOURCES block_stream.cpp block_writer.cpp budget.cpp change_log.cpp courses.cpp disclosures.cpp encoder.cpp grid.cpp
          interest.cpp interest_chunks.cpp line_writer.cpp patch_log.cpp predicted_index.cpp quadtree.cpp replicator.cpp
          replicators.cpp scales.cpp seating.cpp trust.cpp
  PUBLIC tickflock_sim)
target_compile_options(tickflock_replication PRIVATE ${count_bits_natively})
