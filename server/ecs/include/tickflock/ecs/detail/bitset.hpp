#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tickflock::ecs::detail {

/// Calls `visit` with the position of each set bit, ascending.
template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(std::uint64_t bits, Visit&& visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<std::uint32_t>(std::countr_zero(bits)));
}

/// A set of small numbers. A second level marks the words that are not empty, so a walk skips 4,096 at a time.
class Bitset {
 public:
  void grow(std::size_t size) {
    words_.resize((size + 63) / 64);
    summary_.resize((words_.size() + 63) / 64);
  }

  [[nodiscard]] bool test(std::uint32_t at) const { return (words_[at / 64] & bit(at)) != 0; }
  [[nodiscard]] std::uint64_t word(std::uint32_t index) const { return words_[index]; }

  /// Sets bits with two loads fewer. Good until the set grows.
  struct Setter {
    std::uint64_t* words = nullptr;
    std::uint64_t* summary = nullptr;

    void set(std::uint32_t at) const {
      std::uint64_t& word = words[std::size_t{at} / 64];
      const std::uint64_t before = word;
      word = before | bit(at);
      if (before == 0) summary[at / 4096] |= bit(at / 64);
    }
  };

  [[nodiscard]] Setter setter() { return {words_.data(), summary_.data()}; }
  void set(std::uint32_t at) { setter().set(at); }

  /// Adds to those of one word.
  void set_in_word(std::uint32_t index, std::uint64_t bits) {
    words_[index] |= bits;
    if (bits != 0) summary_[index / 64] |= bit(index);
  }

  void reset(std::uint32_t at) {
    std::uint64_t& word = words_[at / 64];
    word &= ~bit(at);
    if (word == 0) summary_[at / 4096] &= ~bit(at / 64);
  }

  /// Calls `visit(index, bits)` for each word that is not empty. It may reset bits of that word.
  template <class Visit>
  void for_each_word(Visit&& visit) const {
    for (std::uint32_t high = 0; high < summary_.size(); ++high) {
      for_each_bit(summary_[high], [&](std::uint32_t low) { visit((high * 64) + low, words_[(high * 64) + low]); });
    }
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for_each_word([&](std::uint32_t index, std::uint64_t bits) {
      for_each_bit(bits, [&](std::uint32_t low) { visit((index * 64) + low); });
    });
  }

  /// The lowest member. Requires that there is one and that none is below `from`.
  [[nodiscard]] std::uint32_t first(std::uint32_t from = 0) const {
    std::uint32_t high = from / 4096;
    while (summary_[high] == 0) ++high;
    const std::uint32_t index = (high * 64) + static_cast<std::uint32_t>(std::countr_zero(summary_[high]));
    return (index * 64) + static_cast<std::uint32_t>(std::countr_zero(words_[index]));
  }

  [[nodiscard]] bool empty() const {
    std::uint64_t any = 0;
    for (const std::uint64_t summary : summary_) any |= summary;
    return any == 0;
  }

  [[nodiscard]] std::size_t count() const {
    std::size_t total = 0;
    for_each_word([&](std::uint32_t, std::uint64_t bits) { total += static_cast<std::size_t>(std::popcount(bits)); });
    return total;
  }

  /// Empties the set, calling `visit(index, bits)` for each word that it held.
  template <class Visit>
  void drain_words(Visit&& visit) {
    std::uint64_t* words = words_.data();
    std::uint32_t first = 0;
    for (std::uint64_t& summary : summary_) {
      for (std::uint64_t bits = summary; bits != 0; bits &= bits - 1) {
        const std::uint32_t index = first + static_cast<std::uint32_t>(std::countr_zero(bits));
        visit(index, words[index]);
        words[index] = 0;
      }
      summary = 0;
      first += 64;
    }
  }

  void clear() {
    drain_words([](std::uint32_t, std::uint64_t) {});
  }

 private:
  static std::uint64_t bit(std::uint32_t at) { return std::uint64_t{1} << (at % 64); }

  std::vector<std::uint64_t> words_;
  std::vector<std::uint64_t> summary_;
};

}  // namespace tickflock::ecs::detail
