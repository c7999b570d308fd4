#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tickflock/schema.hpp>
#include <vector>

#include "server/host/room/room_news.hpp"

namespace tickflock::host {

/// A room as those outside it can know it.
struct RoomSummary {
  ListedRoom listed;
  Access access = Access::named;
};

/// The list of a server's rooms, by name, and of the public ones by their options too.
class Directory {
 public:
  using Options = std::vector<std::uint8_t>;

  struct Entry {
    std::string name;
    std::shared_ptr<Door> door;
    /// As planned, until the room is open.
    Options options;
    Access access = Access::named;
    AddressLimit::Claim claim;

    bool is_open = false;
    /// The options as text, once it is open.
    TextMap option_texts;
    /// Those who must know its capacity or its options first, and the seats that they will need.
    std::deque<Arrival> waiting;
    std::size_t waiting_seats = 0;
  };

  explicit Directory(const Schema& schema) : schema_(schema) {}

  Entry& add(const std::string& name, const RoomPlan& plan, AddressLimit::Claim claim);
  /// Takes what its door says, which differs from the plan if it came from a save.
  void note_open(Entry& entry);
  void remove(Entry& entry);

  /// Null if there is none.
  [[nodiscard]] Entry* find(const std::string& name);
  /// The public rooms that have exactly these options, the oldest first. Those that are opening are among them.
  [[nodiscard]] std::span<Entry* const> alike(const Options& options) const;
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Nothing unless it is open.
  [[nodiscard]] std::optional<RoomSummary> summary(const std::string& name) const;
  /// Up to `most` public rooms whose options or listing have all these values. First come those that have a free seat,
  /// and among them the fullest.
  [[nodiscard]] std::vector<ListedRoom> list(const TextMap& filter, std::size_t most) const;

 private:
  void index(Entry& entry);
  void unindex(Entry& entry);

  const Schema& schema_;
  std::map<std::string, Entry> entries_;
  std::map<Options, std::vector<Entry*>> public_;
};

}  // namespace tickflock::host
