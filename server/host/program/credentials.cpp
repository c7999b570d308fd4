#include "server/host/program/credentials.hpp"

#include <spdlog/spdlog.h>

#include "server/os/text_file.hpp"

namespace tickflock::host {
namespace {

std::shared_ptr<const Identity> read_identity(const Config& config) {
  const std::string chain = os::read_text_file("--cert", config.cert, protocol::max_pem_bytes);
  const std::string key = os::read_text_file("--key", config.key, protocol::max_pem_bytes);
  try {
    auto identity = std::make_shared<Identity>(chain, key);
    identity->try_handshake();
    return identity;
  } catch (const std::runtime_error& error) {
    throw os::UsageError("--cert " + config.cert + " and --key " + config.key + ": " + error.what());
  }
}

std::shared_ptr<const TokenChecker> read_token_checker(const Config& config) {
  std::vector<TokenKey> keys;
  if (!config.join_public_key_file.empty()) keys = read_public_keys(config.join_public_key_file);
  if (!config.join_secret_file.empty()) keys.push_back({"HS256", read_join_secret(config.join_secret_file)});
  return keys.empty() ? nullptr : std::make_shared<TokenChecker>(std::move(keys), config.token_audience);
}

}  // namespace

Credentials::Credentials(const Config& config) : config_(config), loaded_(read()) {}

Credentials::Loaded Credentials::read() const {
  Loaded loaded{.tokens = read_token_checker(config_)};
  if (!config_.admin_token_file.empty())
    loaded.admin_token = os::read_secret_file("--admin-token-file", config_.admin_token_file);
  if (!config_.cert.empty()) loaded.identity = read_identity(config_);
  return loaded;
}

Credentials::Loaded Credentials::current() const {
  const std::lock_guard lock(mutex_);
  return loaded_;
}

void Credentials::use_identity(const std::string& pem) {
  const std::lock_guard lock(mutex_);
  loaded_.identity = std::make_shared<Identity>(pem, pem);
}

void Credentials::reload() {
  try {
    Loaded fresh = read();
    const std::lock_guard lock(mutex_);
    if (!fresh.identity) fresh.identity = loaded_.identity;
    loaded_ = std::move(fresh);
    spdlog::info("reloaded the certificate and the secrets; certificate fingerprint {}",
                 loaded_.identity->fingerprint());
  } catch (const std::exception& error) {
    spdlog::error("nothing was reloaded, so the old certificate and secrets stay in use: {}", error.what());
  }
}

void Credentials::check_dates() {
  const std::lock_guard lock(mutex_);
  const std::string problem = loaded_.identity->date_problem();
  if (!problem.empty() && !std::exchange(loaded_.warned_of_dates, true))
    spdlog::warn("{}, so browsers and clients that verify it will refuse it", problem);
}

}  // namespace tickflock::host
