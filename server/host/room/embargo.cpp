#include "server/host/room/embargo.hpp"

#include <algorithm>
#include <utility>

namespace tickflock::host {

/// While some of a connection's packets are held, another thread may use it, and so it needs the lock.
struct Embargo::Line {
  explicit Line(std::unique_ptr<Transport> own) : transport(std::move(own)) {}

  std::unique_ptr<Transport> transport;
  std::atomic<std::size_t> held = 0;
  std::mutex mutex;
};

class Embargo::Covered final : public Transport {
 public:
  Covered(Embargo& embargo, std::unique_ptr<Transport> transport)
      : embargo_(embargo), inner_(*transport), line_(std::make_shared<Line>(std::move(transport))) {}

  std::optional<Packet> receive() override {
    const auto lock = lock_if_shared();
    return inner_.receive();
  }

  void send(Bytes packet) override {
    if (!is_shared() && embargo_.is_lifted(embargo_.required())) return inner_.send(packet);
    if (line_->held >= max_held_packets) return;
    may_be_shared_ = true;
    embargo_.hold(line_, packet);
  }

  [[nodiscard]] bool closed() const override {
    const auto lock = lock_if_shared();
    return inner_.closed();
  }

  [[nodiscard]] const std::atomic<bool>* doorbell() const override { return inner_.doorbell(); }
  [[nodiscard]] bool likes_equal_packets() const override { return inner_.likes_equal_packets(); }
  [[nodiscard]] const Transport& carrier() const override { return inner_; }
  [[nodiscard]] std::string describe() const override { return inner_.describe(); }
  [[nodiscard]] std::string limit_key() const override { return inner_.limit_key(); }

 private:
  [[nodiscard]] bool is_shared() const {
    may_be_shared_ = may_be_shared_ && line_->held != 0;
    return may_be_shared_;
  }

  [[nodiscard]] std::unique_lock<std::mutex> lock_if_shared() const {
    return is_shared() ? std::unique_lock(line_->mutex) : std::unique_lock<std::mutex>();
  }

  Embargo& embargo_;
  Transport& inner_;
  /// It spares most calls a look at the line, which has left the cache.
  mutable bool may_be_shared_ = false;
  std::shared_ptr<Line> line_;
};

std::unique_ptr<Transport> Embargo::cover(std::unique_ptr<Transport> transport) {
  return std::make_unique<Covered>(*this, std::move(transport));
}

void Embargo::hold(const std::shared_ptr<Line>& line, Bytes packet) {
  ++line->held;
  const std::lock_guard lock(mutex_);
  has_held_ = true;
  waiting_.held.push_back({line, required_, packet.size()});
  waiting_.bytes.insert(waiting_.bytes.end(), packet.begin(), packet.end());
}

void Embargo::settle(Mark lifted, Mark discarded) {
  std::unique_lock lock(mutex_);
  lifted_ = std::max(lifted_.load(), lifted);
  discarded_ = std::max(discarded_, discarded);
  if (std::exchange(is_sending_, true)) return;
  while (take_due()) {
    lock.unlock();
    send_taken();
    lock.lock();
  }
  is_sending_ = false;
}

bool Embargo::take_due() {
  const auto later =
      std::ranges::upper_bound(waiting_.held, std::max(lifted_.load(), discarded_), {}, &Packets::Held::mark);
  if (later == waiting_.held.begin()) return false;
  std::ptrdiff_t later_bytes = 0;
  for (auto packet = later; packet != waiting_.held.end(); ++packet)
    later_bytes += static_cast<std::ptrdiff_t>(packet->size);
  // As a rule all are due, so the queues change places and only the rest is copied.
  sending_.held.assign(std::make_move_iterator(later), std::make_move_iterator(waiting_.held.end()));
  sending_.bytes.assign(waiting_.bytes.end() - later_bytes, waiting_.bytes.end());
  waiting_.held.erase(later, waiting_.held.end());
  std::swap(waiting_, sending_);
  return true;
}

void Embargo::send_taken() {
  Bytes rest = sending_.bytes;
  for (const auto& [line, mark, size] : sending_.held) {
    const Bytes packet = std::exchange(rest, rest.subspan(size)).first(size);
    if (const std::lock_guard lock(line->mutex); is_lifted(mark)) line->transport->send(packet);
    --line->held;
  }
  sending_.held.clear();
  after_sending_();
}

}  // namespace tickflock::host
