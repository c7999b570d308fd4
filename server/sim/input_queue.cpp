#include <tickflock/detail/input_queue.hpp>

namespace tickflock::detail {
namespace {

std::string text_of(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

}  // namespace

InputQueue::Entry& InputQueue::add(Kind kind, const Sender& sender, double seen) {
  return entries_.emplace_back(Entry{kind, sender, parts_.size(), 0, seen});
}

void InputQueue::add_part(std::size_t type, Bytes bytes) {
  bytes_.resize((bytes_.size() + 7) / 8 * 8);
  parts_.push_back({type, bytes_.size(), bytes.size()});
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  ++entries_.back().part_count;
}

void InputQueue::clear() {
  entries_.clear();
  parts_.clear();
  bytes_.clear();
}

PlayerJoined InputQueue::joined(const Entry& entry) const {
  const std::span<const Part> own = parts(entry);
  PlayerJoined result{own.empty() ? "" : text_of(bytes(own[0])), {}, entry.code != 0, entry.number};
  for (std::size_t at = 1; at + 1 < own.size() && own[at].type == text; at += 2)
    result.claims.emplace(text_of(bytes(own[at])), text_of(bytes(own[at + 1])));
  return result;
}

JobEnded InputQueue::job_ended(const Entry& entry) const {
  JobEnded result{entry.number, static_cast<JobEnded::Outcome>(entry.code)};
  for (const Part& part : parts(entry)) {
    if (part.type == text) result.error = text_of(bytes(part));
  }
  return result;
}

}  // namespace tickflock::detail
