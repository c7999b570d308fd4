#pragma once

#include <vector>

#include "protocol/base/ring.hpp"
#include "protocol/wire/stream.hpp"

namespace tickflock::replication {

/// Carries the blocks that are too large for a packet, in one connection's reliable stream.
///
/// Such a block is sure to arrive, and before any later one. So its chunk counts as acknowledged at once, and packets
/// say nothing of that chunk until it has. All other chunks go on meanwhile.
class BlockStream {
 public:
  explicit BlockStream(protocol::StreamSender& stream) : stream_(stream) {}

  /// The chunk of this handle is lone, and may have news.
  void list(std::uint32_t handle) {
    if (handle >= is_listed_.size()) is_listed_.resize(handle + 1);
    if (!is_listed_[handle]) listed_.push_back(handle);
    is_listed_[handle] = true;
  }

  /// Calls `offer(handle)` for each listed handle, and keeps those for which it is true. One for which it pushes a
  /// block goes behind the others, so that none waits for ever.
  template <class Offer>
  void take_turns(Offer offer) {
    served_.clear();
    std::erase_if(listed_, [&](std::uint32_t handle) {
      const std::size_t before = under_way_.size();
      if (!offer(handle)) {
        is_listed_[handle] = false;
        return true;
      }
      if (under_way_.size() != before) served_.push_back(handle);
      return under_way_.size() != before;
    });
    listed_.insert(listed_.end(), served_.begin(), served_.end());
  }

  /// Events share the stream, so no more than a window and one block are ever put in front of them.
  [[nodiscard]] bool has_room() const { return stream_.has_room(); }
  void push(std::uint32_t handle, Tick tick, Bytes block);

  /// Calls `arrived(handle)` for each block that the client has now read.
  template <class Arrived>
  void take_arrivals(Arrived arrived) {
    for (; !under_way_.empty() && under_way_.front().end <= stream_.acknowledged(); under_way_.pop())
      arrived(under_way_.front().handle);
  }

  [[nodiscard]] bool is_idle() const { return under_way_.empty(); }
  /// Where in the stream the last block ends.
  [[nodiscard]] std::uint64_t end() const { return end_; }

 private:
  struct Transfer {
    std::uint32_t handle;
    std::uint64_t end;
  };

  protocol::StreamSender& stream_;
  std::vector<std::uint32_t> listed_, served_;
  std::vector<bool> is_listed_;
  protocol::Ring<Transfer> under_way_;
  std::uint64_t end_ = 0;
};

}  // namespace tickflock::replication
