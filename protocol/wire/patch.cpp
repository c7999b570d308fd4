#include "protocol/wire/patch.hpp"

#include <algorithm>
#include <bit>
#include <tickflock/detail/packed.hpp>
#include <tickflock/random.hpp>
#include <vector>

#include "protocol/wire/bits.hpp"

namespace tickflock::protocol {
namespace {

/// A shorter copy would save next to nothing.
constexpr std::size_t min_copy_bytes = sizeof(std::uint64_t);
/// After this many new bytes in a row, the old ones are indexed. A small change in place never pays for that.
constexpr std::size_t bytes_before_search = 24;

/// Goes through the new bytes, and at each looks for the longest run of old ones that would do.
class Differ {
 public:
  Differ(std::string_view before, std::string_view after) : before_(before), after_(after) {}

  std::string patch() {
    for (std::size_t at = 0; at < after_.size();) {
      Copy copy = best_copy(at);
      if (copy.size < min_copy_bytes) {
        ++at;
        continue;
      }
      for (; at > done_ && copy.from > 0 && before_[copy.from - 1] == after_[at - 1]; --at)
        copy = {copy.from - 1, copy.size + 1};
      put_step(at, copy);
      at = done_;
    }
    if (done_ < after_.size()) put_step(after_.size(), {});
    return std::move(out_.bytes);
  }

 private:
  struct Copy {
    std::size_t from = 0, size = 0;
  };

  [[nodiscard]] Copy match(std::size_t from, std::size_t at) const {
    if (from >= before_.size()) return {};
    const std::string_view old = before_.substr(from);
    return {from, static_cast<std::size_t>(std::ranges::mismatch(old, after_.substr(at)).in1 - old.begin())};
  }

  Copy best_copy(std::size_t at) {
    // Most changes leave what follows where it was, as counted from the last copy or from the end.
    const Copy in_place = match(copied_until_ + (at - done_), at);
    const Copy from_the_end = match(before_.size() - (after_.size() - at), at);
    const Copy best = from_the_end.size > in_place.size ? from_the_end : in_place;
    const bool is_lost = at - done_ >= bytes_before_search && at + min_copy_bytes <= after_.size();
    if (best.size >= min_copy_bytes || !is_lost) return best;
    if (index_.empty()) make_index();
    return match(index_[bucket_of(after_, at)], at);
  }

  [[nodiscard]] std::size_t bucket_of(std::string_view bytes, std::size_t at) const {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    return static_cast<std::size_t>(detail::mix(word) & (index_.size() - 1));
  }

  // Every fourth place is enough, since a copy is stretched backwards once it is found.
  void make_index() {
    index_.resize(std::bit_ceil(before_.size() + 1));
    for (std::size_t at = 0; at + min_copy_bytes <= before_.size(); at += 4)
      index_[bucket_of(before_, at)] = static_cast<std::uint32_t>(at);
  }

  void put_step(std::size_t at, Copy copy) {
    out_.put_text(after_.substr(done_, at - done_));
    out_.put_count(copy.size);
    if (copy.size != 0)
      out_.put_count(zigzag(static_cast<std::int64_t>(copy.from) - static_cast<std::int64_t>(copied_until_)));
    copied_until_ = copy.from + copy.size;
    done_ = at + copy.size;
  }

  std::string_view before_, after_;
  /// How many of the new bytes the steps so far make, and where in the old ones their last copy ended.
  std::size_t done_ = 0, copied_until_ = 0;
  /// A place in the old bytes, by a hash of the eight that begin there.
  std::vector<std::uint32_t> index_;
  detail::Packer out_;
};

}  // namespace

std::string make_patch(std::string_view before, std::string_view after) { return Differ(before, after).patch(); }

std::optional<std::string> apply_patch(std::string_view before, std::string_view patch, std::size_t max_bytes) {
  std::string after;
  std::uint64_t from = 0;
  for (detail::Unpacker in{patch}; !in.rest.empty();) {
    after.append(in.get_text());
    const std::size_t size = in.get_count_up_to(before.size());
    if (size != 0) from += static_cast<std::uint64_t>(unzigzag(in.get_count()));
    if (in.failed || from > before.size() - size || after.size() + size > max_bytes) return std::nullopt;
    after.append(before.substr(static_cast<std::size_t>(from), size));
    from += size;
  }
  return after;
}

}  // namespace tickflock::protocol
