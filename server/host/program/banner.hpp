#pragma once

#include <string>

#include "server/host/program/service.hpp"

namespace tickflock::host {

/// Logs what the server runs with, and where players can reach it. Returns a QR code to print, if there is a terminal.
std::string announce(const detail::Program& program, const Service& service);

}  // namespace tickflock::host
