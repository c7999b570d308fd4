#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <tickflock/ecs/entity.hpp>

namespace tickflock::ecs {

/// The entities that a collector handed over, in slot order. A view: valid during the call that receives it.
template <class Ctx>
class Batch {
 public:
  class Iterator {
   public:
    using value_type = Entity<Ctx>;
    using difference_type = std::ptrdiff_t;
    using reference = value_type;
    using pointer = void;
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;

    Iterator() = default;
    Iterator(Ctx* context, const detail::SlotBits* word, const detail::SlotBits* end)
        : context_(context), word_(word), end_(end), bits_(word == end ? 0 : word->bits) {}

    value_type operator*() const {
      return detail::Access::entity_at(*context_,
                                       (word_->index * 64) + static_cast<std::uint32_t>(std::countr_zero(bits_)));
    }
    Iterator& operator++() {
      bits_ &= bits_ - 1;
      if (bits_ == 0 && ++word_ != end_) bits_ = word_->bits;
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return bits_ == other.bits_ && word_ == other.word_; }

   private:
    Ctx* context_ = nullptr;
    const detail::SlotBits* word_ = nullptr;
    const detail::SlotBits* end_ = nullptr;
    std::uint64_t bits_ = 0;
  };

  Batch(Ctx& context, std::span<const detail::SlotBits> words) : context_(&context), words_(words) {}

  [[nodiscard]] Iterator begin() const { return {context_, words_.data(), words_.data() + words_.size()}; }
  [[nodiscard]] Iterator end() const {
    return {context_, words_.data() + words_.size(), words_.data() + words_.size()};
  }
  [[nodiscard]] bool empty() const { return words_.empty(); }

  [[nodiscard]] std::size_t size() const {
    std::size_t total = 0;
    for (const detail::SlotBits& word : words_) total += static_cast<std::size_t>(std::popcount(word.bits));
    return total;
  }

 private:
  friend detail::Access;

  Ctx* context_;
  std::span<const detail::SlotBits> words_;
};

}  // namespace tickflock::ecs
