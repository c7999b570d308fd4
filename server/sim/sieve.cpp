#include <bit>
#include <tickflock/detail/sieve.hpp>

namespace tickflock::detail {
namespace {

/// Fewer are tested sooner than another thread wakes.
constexpr std::size_t min_shared_words = 128;
constexpr unsigned resting_calls = 8;

}  // namespace

Sieve::Words Sieve::sift(Words batch, const Test& test, const ShareOut& share_out) {
  taken_out_.clear();
  if (calls_to_skip_ != 0) {
    --calls_to_skip_;
    return batch;
  }
  taken_out_.resize(batch.size());
  const auto test_range = [&](std::size_t first, std::size_t last) {
    for (std::size_t at = first; at < last; ++at) taken_out_[at] = {batch[at].index, test(batch[at])};
  };
  if (share_out && batch.size() >= min_shared_words) {
    share_out(batch.size(), std::ref(test_range));
  } else {
    test_range(0, batch.size());
  }

  staying_.clear();
  staying_.reserve(taken_out_.capacity());
  std::int64_t gain = 0;
  for (std::size_t at = 0; at < batch.size(); ++at) {
    const std::uint64_t stay = batch[at].bits & ~taken_out_[at].bits;
    if (stay != 0) staying_.push_back({batch[at].index, stay});
    gain += std::popcount(taken_out_[at].bits) - std::popcount(stay);
  }
  if (gain < 0) calls_to_skip_ = resting_calls;
  return staying_;
}

}  // namespace tickflock::detail
