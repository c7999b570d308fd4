#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <tickflock/ecs/detail/bitset.hpp>
#include <utility>
#include <vector>

namespace tickflock::replication {

/// The chunks, by handle, that wait for a client whose budget is short, in the order that they are to be sent.
///
/// The backlog has a clock of its own, which moves only as chunks are taken from it. A chunk's turn comes 1 / weight
/// after it was last sent. So one of weight 4 is sent four times as often as one of weight 1, one that has long been at
/// rest goes first, and none waits for ever. A turn never changes once it is given, so a tick costs only the chunks
/// that come and go, however many wait.
class Backlog {
 public:
  /// A handle has begun to stand for another chunk, which counts as sent just now.
  void begin_use(std::uint32_t handle) {
    if (handle >= last_sent_.size()) {
      last_sent_.resize(handle + 1);
      members_.grow(handle + 1);
    }
    note_sent(handle);
  }

  void note_sent(std::uint32_t handle) { last_sent_[handle] = now_; }

  /// Empties `handles`, and adds those of them that are not here yet.
  template <class WeightOf>
  void add_all(ecs::detail::Bitset& handles, WeightOf&& weight_of) {
    handles.drain_words([&](std::uint32_t index, std::uint64_t bits) {
      ecs::detail::for_each_bit(bits & ~members_.word(index), [&](std::uint32_t low) {
        const std::uint32_t handle = (index * 64) + low;
        members_.set(handle);
        turns_.emplace_back(last_sent_[handle] + (1 / weight_of(handle)), handle);
        std::ranges::push_heap(turns_, std::greater());
      });
    });
  }

  [[nodiscard]] bool empty() const { return turns_.empty(); }

  /// The handle whose turn is next. It must not be empty.
  std::uint32_t take() {
    std::ranges::pop_heap(turns_, std::greater());
    const auto [turn, handle] = turns_.back();
    turns_.pop_back();
    members_.reset(handle);
    now_ = std::max(now_, turn);
    return handle;
  }

 private:
  /// A heap, earliest first.
  std::vector<std::pair<double, std::uint32_t>> turns_;
  ecs::detail::Bitset members_;
  std::vector<double> last_sent_;
  double now_ = 0;
};

}  // namespace tickflock::replication
