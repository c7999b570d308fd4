#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace tickflock::host {

/// Limits how many of something, such as sessions or rooms, one address may hold. From any thread.
class AddressLimit {
  using Counts = std::map<std::string, std::size_t>;

  struct GiveBack {
    Counts::iterator count;

    void operator()(AddressLimit* limit) const {
      const std::lock_guard lock(limit->mutex_);
      if (--count->second == 0) limit->counts_.erase(count);
    }
  };

 public:
  /// One of an address's places, until it is destroyed. It is empty where there is no limit.
  using Claim = std::unique_ptr<AddressLimit, GiveBack>;

  /// 0 is no limit.
  explicit AddressLimit(std::size_t most) : most_(most) {}

  /// Nothing if the address is at its limit.
  [[nodiscard]] std::optional<Claim> claim(const std::string& address) {
    if (most_ == 0) return Claim();
    const std::lock_guard lock(mutex_);
    const auto count = counts_.try_emplace(address).first;
    if (count->second >= most_) return std::nullopt;
    ++count->second;
    return Claim(this, {count});
  }

  [[nodiscard]] static bool is_for(const Claim& claim, const std::string& address) {
    return claim && claim.get_deleter().count->first == address;
  }

  [[nodiscard]] std::size_t most() const { return most_; }

 private:
  const std::size_t most_;
  std::mutex mutex_;
  Counts counts_;
};

}  // namespace tickflock::host
