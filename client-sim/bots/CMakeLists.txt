tickflock_library(bots SOURCES match_flags.cpp program.cpp report.cpp swarm.cpp PUBLIC tickflock_client tickflock_cli)
