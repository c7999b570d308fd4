#pragma once

#include <string>
#include <tickflock/client.hpp>
#include <tickflock/flags.hpp>
#include <tickflock/network.hpp>

#include "server/os/text_file.hpp"

namespace tickflock::client {

/// The flags with which our programs reach a server.
struct ConnectFlags {
  void add_to(Flags& flags) {
    flags.section("Security");
    flags.text("--token", token, "JWT", "For a server that needs one to join");
    flags.text("--token-file", token_file, "FILE", "The same, kept out of the process list");
    flags.text("--fingerprint", endpoint.fingerprint, "HEX", "Accept only the certificate that the server prints");
    flags.text("--ca", endpoint.ca_file, "FILE", "Accept only a certificate from this authority, for the host's name");
    flags.toggle("--insecure", endpoint.insecure, "Send the token even to a server that is not verified");
    flags.section("Simulated link, each way");
    flags.number("--latency", latency_ms, 0, 5000, "Milliseconds");
    flags.number("--jitter", jitter_ms, 0, 5000, "Milliseconds, early or late");
    flags.number("--loss", loss_percent, 0, 100, "Percent");
    flags.number("--bandwidth", kilobits, 0, 1e8, "Kilobits a second; 0 is no limit");
  }

  /// Call once the flags are read.
  void settle(bool has_other_tokens = false) {
    if (!token_file.empty()) token = os::read_secret_file("--token-file", token_file);
    endpoint.system_authorities = (has_other_tokens || !token.empty()) && endpoint.fingerprint.empty();
    endpoint.link = {from_seconds(latency_ms / 1000), from_seconds(jitter_ms / 1000), loss_percent / 100, 0,
                     kilobits * 1000};
  }

  EndpointOptions endpoint;
  std::string token, token_file;
  double latency_ms = 0, jitter_ms = 0, loss_percent = 0, kilobits = 0;
};

}  // namespace tickflock::client
