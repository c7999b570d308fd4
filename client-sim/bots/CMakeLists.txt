tickflock_library(bots SOURCES program.cpp report.cpp swarm.cpp PUBLIC tickflock_client tickflock_cli)
