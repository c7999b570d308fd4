#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "client-sim/core/replica_data.hpp"

namespace tickflock::client {

/// The recent past of some numeric fields, for every entity of a replica. Every client interpolates through this.
///
/// An entity's track is a ring of samples, and a sample is a tick followed by a value for each column. A value is NaN
/// while the entity lacks that component.
class Tracks {
 public:
  struct Column {
    const Type* type;
    const Field* field;
  };
  /// Called on each new connection, since the server's schema may have changed.
  using ChooseColumns = std::function<std::vector<Column>(const Schema&)>;

  Tracks(detail::ReplicaData& data, ChooseColumns choose);
  Tracks(const Tracks&) = delete;
  Tracks& operator=(const Tracks&) = delete;

  /// Those chosen, and then any that the rotations among them need.
  [[nodiscard]] std::span<const Column> columns() const { return columns_; }
  /// In a replica's handlers the track may not have begun, or may have ended.
  [[nodiscard]] bool follows(std::uint32_t index) const { return index < rings_.size() && rings_[index].count != 0; }
  [[nodiscard]] double newest_tick(std::uint32_t index) const { return *sample(index, rings_[index].count - 1); }

  /// A followed entity's values at a moment, from column `first` on. Before its oldest sample they stay put. After its
  /// newest they do too, unless they are on lines.
  void read(std::uint32_t index, double tick, std::size_t first, std::span<double> values) const;

 private:
  /// Half a second at 30 ticks a second. A longer delay draws the oldest.
  static constexpr std::uint32_t kept_samples = 16;

  struct Ring {
    /// How many samples it has had; 0 while its entity is gone.
    std::uint64_t count = 0;
    std::uint64_t components = 0;
    std::uint8_t jumps = 0;
    /// The next sample replaces all before it.
    bool cut = false;
  };

  void restart();
  void complete_rotations();
  void begin(std::uint32_t index);
  void extend(std::uint32_t index);
  void read_along_lines(std::uint32_t index, double tick, std::size_t first, std::span<double> values) const;
  void spread_back(std::uint32_t index, std::uint64_t components);
  [[nodiscard]] std::size_t offset(std::uint32_t index, std::uint64_t number) const {
    return ((std::size_t{index} * kept_samples) + static_cast<std::size_t>(number % kept_samples)) *
           (1 + columns_.size());
  }
  [[nodiscard]] double* sample(std::uint32_t index, std::uint64_t number) { return &samples_[offset(index, number)]; }
  [[nodiscard]] const double* sample(std::uint32_t index, std::uint64_t number) const {
    return &samples_[offset(index, number)];
  }

  detail::ReplicaData& data_;
  ChooseColumns choose_;
  std::vector<Column> columns_;
  /// For each column, its place among an entity's words.
  std::vector<std::size_t> words_;
  /// For each column, itself; or for a part of a rotation, that part where all four follow each other.
  std::vector<std::size_t> blended_as_;
  std::vector<Ring> rings_;
  std::vector<double> samples_;
  std::array<ecs::Subscription, 4> subscriptions_;
};

}  // namespace tickflock::client
