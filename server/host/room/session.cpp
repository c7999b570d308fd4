#include "server/host/room/session.hpp"

#include "protocol/base/assert.hpp"

namespace tickflock::host {

void Notices::add(Bytes message) {
  waiting_.emplace_back(message.begin(), message.end());
  bytes_ += message.size();
}

void Notices::forget_oldest() {
  TICKFLOCK_ASSERT(!waiting_.empty());
  bytes_ -= waiting_.front().size();
  waiting_.pop_front();
  ++delivered_;
}

void Notices::restart(std::uint64_t received) {
  stream_ends_.pop(stream_ends_.size());
  while (delivered_ < received && !waiting_.empty()) forget_oldest();
}

void Notices::rewrite(const std::function<void(Message&)>& change) {
  TICKFLOCK_ASSERT(stream_ends_.empty());
  for (Message& message : waiting_) {
    bytes_ -= message.size();
    change(message);
    bytes_ += message.size();
  }
}

void Notices::keep_only_events() {
  Notices kept;
  for (const Message& message : waiting_) {
    if (flatbuffers::GetRoot<wire::ServerMessage>(message.data())->event() != nullptr) kept.add(message);
  }
  *this = std::move(kept);
}

void Notices::pump(protocol::StreamSender& stream) {
  for (; !stream_ends_.empty() && stream_ends_.front() <= stream.acknowledged(); stream_ends_.pop()) forget_oldest();
  while (stream_ends_.size() < waiting_.size()) {
    stream.push(waiting_[stream_ends_.size()]);
    stream_ends_.push(stream.end());
  }
}

}  // namespace tickflock::host
