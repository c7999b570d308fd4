#include "server/host/room/join_assembler.hpp"

#include <algorithm>

#include "protocol/wire/constants.hpp"
#include "protocol/wire/messages.hpp"

namespace tickflock::host {

std::optional<Bytes> JoinAssembler::add(Bytes packet) {
  using protocol::join_part_bytes;
  const auto* root = protocol::verified<wire::ClientPacket>(packet);
  const wire::JoinPart* part = root != nullptr ? root->join_part() : nullptr;
  if (part == nullptr || part->total_bytes() > protocol::max_join_bytes) return packet;
  if (whole_.empty()) {
    whole_.resize(part->total_bytes());
    missing_ = (1U << ((whole_.size() + join_part_bytes - 1) / join_part_bytes)) - 1;
  }

  const Bytes bytes = protocol::bytes_of(part->bytes());
  const std::size_t offset = part->index() * join_part_bytes;
  const bool fits = part->total_bytes() == whole_.size() && offset < whole_.size() &&
                    bytes.size() == std::min(join_part_bytes, whole_.size() - offset);
  if (!fits) return packet;
  std::ranges::copy(bytes, &whole_[offset]);
  missing_ &= ~(1U << part->index());
  return missing_ == 0 ? std::optional<Bytes>(whole_) : std::nullopt;
}

}  // namespace tickflock::host
