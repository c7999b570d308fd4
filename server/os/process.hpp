#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <tickflock/basics.hpp>

// What the programs need of their process, on Linux and on Windows.
namespace tickflock::os {

/// From now on, writing to a closed pipe or past the limit on a file's size fails, and does not end the process.
void survive_failed_writes();

/// Raises the limit on open files as far as is allowed, and returns it.
std::size_t raise_open_file_limit();

/// What all threads have used so far.
Duration cpu_time();

/// Whether standard error is a terminal that understands ANSI sequences.
bool errors_go_to_a_terminal();

/// Takes a path in UTF-8. On failure it returns null, and sets errno.
std::FILE* open_to_read(const std::string& path);

}  // namespace tickflock::os
