#include "server/replication/encoder.hpp"

#include <algorithm>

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
  if (const std::size_t end = used_ + writer_.room_for(chunk); arena_.size() < end) arena_.resize(end + (end / 2));
  ++blocks_encoded_;
  const std::size_t size = writer_.write({chunk, age, secrets, tick_}, &arena_[used_]);
  return {static_cast<std::uint32_t>(used_), static_cast<std::uint32_t>(size)};
}

Bytes Encoder::encode(Chunk& chunk, std::uint32_t age) {
  EncodedBlocks& blocks = own_blocks(chunk);
  if (blocks.has(tick_, age)) return bytes(blocks.places[age]);
  const EncodedBlocks::Place block = write(chunk, age, nullptr);
  if (used_ < max_kept_bytes) {
    used_ += block.size;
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
    used_ += block.size;
    variants_.push_back({age, secrets.changed_seats, secrets.changed_components, variants_shown_.size(),
                         secrets.shown.size(), block, blocks.variants});
    variants_shown_.insert(variants_shown_.end(), secrets.shown.begin(), secrets.shown.end());
    blocks.variants = static_cast<std::uint32_t>(variants_.size());
  }
  return bytes(block);
}

}  // namespace tickflock::replication
