#pragma once

#include <optional>
#include <tickflock/client.hpp>
#include <utility>

#include "client-sim/core/replica_data.hpp"
#include "protocol/wire/messages.hpp"

namespace tickflock::client {

/// Compares the replica with a checksum that the server took of its own world.
class Checker {
 public:
  explicit Checker(const detail::ReplicaData& data) : data_(data) {}

  void request() { wanted_ = true; }
  [[nodiscard]] bool wanted() const { return wanted_; }

  void begin_connection() {
    updates_before_ = data_.updates;
    theirs_.reset();
  }
  void begin_tick() { theirs_.reset(); }
  void take(const wire::Checksum& sum) {
    theirs_ = {protocol::from_wire(*sum.view()), {sum.sum(), sum.entities()}, sum.last_notice(), sum.updates()};
  }

  /// Gives one result for each request, once the client has the whole tick and every notice up to it.
  std::optional<Client::Check> compare(std::uint64_t last_notice) {
    if (!wanted_ || !theirs_ || !data_.whole || last_notice < theirs_->last_notice) return std::nullopt;
    const Theirs theirs = *std::exchange(theirs_, std::nullopt);
    const detail::Checksum own = data_.checksum(theirs.view);
    wanted_ = false;
    return Client::Check{
        data_.tick,    own == theirs.value, own.entities, theirs.value.entities, data_.updates - updates_before_,
        theirs.updates};
  }

 private:
  struct Theirs {
    Rect view;
    detail::Checksum value;
    std::uint64_t last_notice, updates;
  };

  const detail::ReplicaData& data_;
  bool wanted_ = false;
  /// For the replica's tick.
  std::optional<Theirs> theirs_;
  std::uint64_t updates_before_ = 0;
};

}  // namespace tickflock::client
