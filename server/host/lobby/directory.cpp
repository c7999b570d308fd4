#include "server/host/lobby/directory.hpp"

#include <algorithm>

#include "server/host/lobby/options.hpp"

namespace tickflock::host {
namespace {

ListedRoom describe(const Directory::Entry& entry) {
  const Door::Look door = entry.door->look();
  return {entry.name, door.taken, door.capacity, door.locked, entry.option_texts, entry.door->sign().listing};
}

bool has(const TextMap& texts, const TextMap::value_type& wanted) {
  const auto found = texts.find(wanted.first);
  return found != texts.end() && found->second == wanted.second;
}

bool passes(const Directory::Entry& entry, const TextMap& filter) {
  return std::ranges::all_of(filter, [&](const auto& wanted) {
    return has(entry.option_texts, wanted) || has(entry.door->sign().listing, wanted);
  });
}

}  // namespace

Directory::Entry& Directory::add(const std::string& name, const RoomPlan& plan, AddressLimit::Claim claim) {
  Entry& entry = entries_[name] = {name, plan.door, plan.options, plan.access, std::move(claim)};
  index(entry);
  return entry;
}

void Directory::note_open(Entry& entry) {
  Door::Sign sign = entry.door->sign();
  if (sign.options != entry.options || sign.access != entry.access) {
    unindex(entry);
    entry.options = std::move(sign.options);
    entry.access = sign.access;
    index(entry);
  }
  entry.is_open = true;
  entry.option_texts = option_texts(schema_, entry.options);
}

void Directory::remove(Entry& entry) {
  unindex(entry);
  entries_.erase(entries_.find(entry.name));
}

void Directory::index(Entry& entry) {
  if (entry.access == Access::matched) public_[entry.options].push_back(&entry);
}

void Directory::unindex(Entry& entry) {
  if (entry.access != Access::matched) return;
  const auto rooms = public_.find(entry.options);
  std::erase(rooms->second, &entry);
  if (rooms->second.empty()) public_.erase(rooms);
}

Directory::Entry* Directory::find(const std::string& name) {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

std::span<Directory::Entry* const> Directory::alike(const Options& options) const {
  const auto rooms = public_.find(options);
  return rooms == public_.end() ? std::span<Entry* const>() : rooms->second;
}

std::optional<RoomSummary> Directory::summary(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end() || !found->second.is_open) return std::nullopt;
  return RoomSummary{describe(found->second), found->second.access};
}

std::vector<ListedRoom> Directory::list(const TextMap& filter, std::size_t most) const {
  struct Ranked {
    std::pair<bool, std::size_t> rank;
    const Entry* entry;
  };
  std::vector<Ranked> ranked;
  for (const auto& [name, entry] : entries_) {
    if (entry.access != Access::matched || !entry.is_open || !passes(entry, filter)) continue;
    const Door::Look door = entry.door->look();
    if (!door.closing) ranked.push_back({{door.has_room_for(1), door.taken}, &entry});
  }
  std::ranges::stable_sort(ranked, std::greater(), &Ranked::rank);
  std::vector<ListedRoom> rooms;
  for (std::size_t at = 0; at < std::min(most, ranked.size()); ++at) rooms.push_back(describe(*ranked[at].entry));
  return rooms;
}

}  // namespace tickflock::host
