#include "server/host/room/door.hpp"

namespace tickflock::host {

Seat Door::make_seat() {
  ++taken_;
  return {this, [door = shared_from_this()](const void*) {
            const std::lock_guard lock(door->mutex_);
            --door->taken_;
          }};
}

std::vector<Seat> Door::take(std::size_t count) {
  std::vector<Seat> seats;
  const std::lock_guard lock(mutex_);
  if (!Look{taken_, sign_.capacity, sign_.locked, sign_.closing, false}.has_room_for(count)) return seats;
  while (seats.size() < count) seats.push_back(make_seat());
  return seats;
}

Seat Door::take_anyway() {
  const std::lock_guard lock(mutex_);
  return make_seat();
}

Door::Look Door::look(const std::string& account) const {
  const std::lock_guard lock(mutex_);
  return {taken_, sign_.capacity, sign_.locked, sign_.closing, !account.empty() && accounts_.contains(account)};
}

Door::Sign Door::sign() const {
  const std::lock_guard lock(mutex_);
  return sign_;
}

void Door::post(Sign sign) {
  const std::lock_guard lock(mutex_);
  sign_ = std::move(sign);
}

std::shared_ptr<const void> Door::note_account(const std::string& account) {
  const std::lock_guard lock(mutex_);
  return {this, [door = shared_from_this(), entry = accounts_.insert(account)](const void*) {
            const std::lock_guard inner(door->mutex_);
            door->accounts_.erase(entry);
          }};
}

}  // namespace tickflock::host
