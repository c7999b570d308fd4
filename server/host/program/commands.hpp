#pragma once

#include <span>
#include <tickflock/server.hpp>

#include "server/host/program/config.hpp"

// The server program's commands. Each takes the arguments after its own name and returns the exit status.
namespace tickflock::host {

int serve_command(const detail::Program& program, std::span<char*> arguments);
/// The same, with its settings read.
int serve(const detail::Program& program, const Config& config);
int health_command(const detail::Program& program, std::span<char*> arguments);
int replay_command(const detail::Program& program, std::span<char*> arguments);
int token_command(const detail::Program& program, std::span<char*> arguments);

}  // namespace tickflock::host
