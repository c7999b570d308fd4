#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "server/host/lobby/tokens.hpp"
#include "server/host/program/config.hpp"
#include "server/host/transport/identity.hpp"

namespace tickflock::host {

/// The certificate, the keys for tokens and the admin token, which can be read again while the server runs.
class Credentials {
 public:
  /// Reads the files that the settings name. Throws UsageError.
  explicit Credentials(const Config& config);

  /// For a server that was given no --cert. Call it before identity().
  void use_identity(const std::string& pem);
  /// Reads all the files again. If one is unfit it says so, and changes nothing.
  void reload();
  /// Warns, once for each certificate, if it is not valid at this time.
  void check_dates();

  // From any thread.
  [[nodiscard]] std::shared_ptr<const Identity> identity() const { return current().identity; }
  /// Null on a server that anyone may join.
  [[nodiscard]] std::shared_ptr<const TokenChecker> tokens() const { return current().tokens; }
  [[nodiscard]] std::string admin_token() const { return current().admin_token; }

 private:
  struct Loaded {
    std::shared_ptr<const Identity> identity;
    std::shared_ptr<const TokenChecker> tokens;
    std::string admin_token;
    bool warned_of_dates = false;
  };

  [[nodiscard]] Loaded read() const;
  [[nodiscard]] Loaded current() const;

  const Config& config_;
  mutable std::mutex mutex_;
  Loaded loaded_;
};

}  // namespace tickflock::host
