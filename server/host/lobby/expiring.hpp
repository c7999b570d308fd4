#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <tickflock/basics.hpp>

namespace tickflock::host {

/// A map whose entries all last for the same time. When it is full, the oldest goes early.
template <class Key, class Value>
class Expiring {
 public:
  Expiring(Duration life, std::size_t most) : life_(life), most_(most) {}

  /// Replaces any entry that has this key.
  Value& put(const Key& key, Value value, Time now) {
    erase(key);
    if (places_.size() >= most_) erase(oldest_first_.front().key);
    places_[key] = oldest_first_.insert(oldest_first_.end(), {key, std::move(value), now + life_});
    return oldest_first_.back().value;
  }

  /// Null if there is none.
  [[nodiscard]] Value* find(const Key& key) {
    const auto place = places_.find(key);
    return place == places_.end() ? nullptr : &place->second->value;
  }

  void erase(const Key& key) {
    if (const auto place = places_.extract(key)) oldest_first_.erase(place.mapped());
  }

  void expire(Time now) {
    while (!oldest_first_.empty() && oldest_first_.front().expiry <= now) erase(oldest_first_.front().key);
  }

 private:
  struct Entry {
    Key key;
    Value value;
    Time expiry;
  };

  Duration life_;
  std::size_t most_;
  std::list<Entry> oldest_first_;
  std::map<Key, typename std::list<Entry>::iterator> places_;
};

}  // namespace tickflock::host
