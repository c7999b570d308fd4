#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tickflock/detail/quantise.hpp>
#include <unordered_map>
#include <vector>

namespace tickflock::protocol {

/// Gives equal texts, and equal packed values, the same word, and keeps each for as long as it is used. Word 0 is the
/// empty text.
class TextPool {
 public:
  static constexpr std::uint32_t no_symbol = ~0U;

  detail::Word acquire(std::string_view text);
  void retain(detail::Word word) { ++entry(word).uses; }
  void release(detail::Word word);

  [[nodiscard]] std::string_view text(detail::Word word) const { return entries_[static_cast<std::size_t>(word)].text; }
  [[nodiscard]] std::uint32_t symbol(detail::Word word) const {
    return entries_[static_cast<std::size_t>(word)].symbol;
  }

  /// Of all the texts together.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Makes the text the next symbol, which keeps it for good.
  void add_symbol(detail::Word word);
  /// No text is a symbol any more.
  void withdraw_symbols();
  [[nodiscard]] const std::vector<detail::Word>& symbols() const { return symbols_; }

 private:
  struct Entry {
    std::string_view text;  // of its key in words_
    std::uint64_t uses = 0;
    std::uint32_t symbol = no_symbol;
  };
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  Entry& entry(detail::Word word) { return entries_[static_cast<std::size_t>(word)]; }

  std::vector<Entry> entries_{Entry{}};
  std::size_t bytes_ = 0;
  std::vector<detail::Word> unused_;
  std::vector<detail::Word> symbols_;
  std::unordered_map<std::string, detail::Word, Hash, std::equal_to<>> words_;
};

}  // namespace tickflock::protocol
