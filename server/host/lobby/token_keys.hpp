#pragma once

#include <string>
#include <vector>

// Reading the keys that join tokens are checked with. All of it throws UsageError.
namespace tickflock::host {

/// Each key is good for one algorithm, so no token can have a public key taken for a secret.
struct TokenKey {
  /// HS256, RS256 or ES256.
  std::string algorithm;
  /// The secret, or the public key as PEM.
  std::string text;
};

/// Refuses one that is too short to resist guessing.
std::string read_join_secret(const std::string& path);

/// From a PEM file of public keys or certificates.
std::vector<TokenKey> read_public_keys(const std::string& path);

}  // namespace tickflock::host
