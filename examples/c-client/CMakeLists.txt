cmake_minimum_required(VERSION 3.25)
project(c_client C CXX)
find_package(tickflock REQUIRED COMPONENTS c)

add_executable(c-client main.c)
target_link_libraries(c-client PRIVATE tickflock::c)
