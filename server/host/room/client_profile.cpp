#include "server/host/room/client_profile.hpp"

#include <algorithm>

namespace tickflock::host {

void ClientProfile::note_event(Tick tick, std::size_t type, Bytes table, std::size_t message_bytes) {
  event_bytes[type] += message_bytes;
  if (!keeps_events) return;
  if (recent_events.size() == max_recent_events) recent_events.pop_front();
  const Bytes kept = table.size() <= max_kept_event_bytes ? table : Bytes();
  recent_events.push_back({tick, type, {kept.begin(), kept.end()}});
}

void ClientProfile::operator+=(const ClientProfile& other) {
  bytes += other.bytes;
  predicted_bytes += other.predicted_bytes;
  blocks.bytes += other.blocks.bytes;
  const std::vector<std::uint64_t>& more = other.blocks.component_bits;
  blocks.component_bits.resize(std::max(blocks.component_bits.size(), more.size()));
  for (std::size_t number = 0; number < more.size(); ++number) blocks.component_bits[number] += more[number];
  for (const auto& [type, count] : other.event_bytes) event_bytes[type] += count;
}

}  // namespace tickflock::host
