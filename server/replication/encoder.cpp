#include "server/replication/encoder.hpp"

#include <algorithm>
#include <cstring>

namespace tickflock::replication {
namespace {

/// Of one chunk in one tick. Where each owner has a variant of their own, searching them all would cost more than it
/// saves.
constexpr std::size_t max_variants = 24;
/// Beyond this, a tick's blocks are not kept for other clients. Only a crowd of large entities comes near it.
constexpr std::size_t max_kept_bytes = std::size_t{256} * 1024 * 1024;

}  // namespace

EncodedBlocks& Encoder::own_blocks(Chunk& chunk) {
  const bool is_helper = &main_ != this;
  if (is_helper && chunk.number >= helpers_blocks_.size()) helpers_blocks_.resize(chunk.number + 1);
  EncodedBlocks& blocks = is_helper ? helpers_blocks_[chunk.number] : chunk.encoded;
  if (std::exchange(blocks.tick, tick_) != tick_) blocks.ages = blocks.variants = 0;
  return blocks;
}

EncodedBlocks::Place Encoder::write(Chunk& chunk, std::uint32_t age, const Disclosure* secrets) {
  std::array<std::uint32_t, detail::max_replicated_components> counts;
  const std::span component_bits = std::span(counts).first(measured_components_);
  std::ranges::fill(component_bits, 0);
  const std::size_t start = used_ + component_bits.size_bytes();
  if (const std::size_t end = start + writer_.room_for(chunk); arena_.size() < end) arena_.resize(end + (end / 2));
  ++blocks_encoded_;
  const std::size_t size = writer_.write({chunk, age, secrets, tick_, component_bits}, &arena_[start]);
  if (!component_bits.empty()) std::memcpy(&arena_[used_], counts.data(), component_bits.size_bytes());
  return {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(size)};
}

void Encoder::add_to(BlockSplit& split, Bytes block) const {
  if (measured_components_ == 0) return;
  std::array<std::uint32_t, detail::max_replicated_components> counts;
  const std::size_t count_bytes = measured_components_ * sizeof counts[0];
  std::memcpy(counts.data(), block.data() - count_bytes, count_bytes);
  split.component_bits.resize(measured_components_);
  for (std::size_t number = 0; number < measured_components_; ++number) split.component_bits[number] += counts[number];
  split.bytes += block.size();
}

Bytes Encoder::encode(Chunk& chunk, std::uint32_t age) {
  EncodedBlocks& blocks = own_blocks(chunk);
  if (blocks.has(tick_, age)) return bytes(blocks.places[age]);
  const EncodedBlocks::Place block = write(chunk, age, nullptr);
  if (used_ < max_kept_bytes) {
    used_ = block.offset + block.size;
    blocks.places[age] = block;
    blocks.ages |= std::uint64_t{1} << age;
  }
  return bytes(block);
}

bool Encoder::serves(const Variant& variant, std::uint32_t age, const Disclosure& secrets) const {
  return variant.age == age && variant.changed_seats == secrets.changed_seats &&
         variant.changed_components == secrets.changed_components &&
         std::ranges::equal(secrets.shown,
                            std::span(variants_shown_).subspan(variant.first_shown, variant.shown_count));
}

Bytes Encoder::block(Chunk& chunk, std::uint32_t age, const Disclosure& secrets) {
  EncodedBlocks& blocks = own_blocks(chunk);
  std::size_t count = 0;
  for (std::uint32_t next = blocks.variants; next != 0; next = variants_[next - 1].previous, ++count) {
    if (serves(variants_[next - 1], age, secrets)) return bytes(variants_[next - 1].block);
  }
  const EncodedBlocks::Place block = write(chunk, age, secrets.shown.empty() ? nullptr : &secrets);
  if (count < max_variants && used_ < max_kept_bytes) {
    used_ = block.offset + block.size;
    variants_.push_back({age, secrets.changed_seats, secrets.changed_components, variants_shown_.size(),
                         secrets.shown.size(), block, blocks.variants});
    variants_shown_.insert(variants_shown_.end(), secrets.shown.begin(), secrets.shown.end());
    blocks.variants = static_cast<std::uint32_t>(variants_.size());
  }
  return bytes(block);
}

}  // namespace tickflock::replication
