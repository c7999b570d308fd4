#include "protocol/wire/text_pool.hpp"

#include <utility>

#include "protocol/base/assert.hpp"

namespace tickflock::protocol {

detail::Word TextPool::acquire(std::string_view text) {
  if (text.empty()) return 0;
  auto found = words_.find(text);
  if (found == words_.end()) {
    if (unused_.empty()) {
      unused_.push_back(static_cast<detail::Word>(entries_.size()));
      entries_.emplace_back();
    }
    found = words_.emplace(text, unused_.back()).first;
    unused_.pop_back();
    bytes_ += text.size();
    entry(found->second) = {found->first};
  }
  retain(found->second);
  return found->second;
}

void TextPool::release(detail::Word word) {
  if (word == 0) return;
  TICKFLOCK_ASSERT(entry(word).uses != 0);
  if (--entry(word).uses != 0) return;
  bytes_ -= text(word).size();
  words_.erase(words_.find(text(word)));
  unused_.push_back(word);
}

void TextPool::add_symbol(detail::Word word) {
  retain(word);
  entry(word).symbol = static_cast<std::uint32_t>(symbols_.size());
  symbols_.push_back(word);
}

void TextPool::withdraw_symbols() {
  for (const detail::Word word : std::exchange(symbols_, {})) {
    entry(word).symbol = no_symbol;
    release(word);
  }
}

}  // namespace tickflock::protocol
