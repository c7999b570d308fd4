#include "client-sim/core/command_queue.hpp"

#include <algorithm>

#include "client-sim/core/binding.hpp"
#include "protocol/base/assert.hpp"

namespace tickflock::client {
namespace {

/// The server refuses such a command and says why, so it stands in for one that cannot be sent.
flatbuffers::Offset<wire::Command> empty_command(flatbuffers::FlatBufferBuilder& builder, std::uint64_t number) {
  const std::vector<flatbuffers::Offset<wire::Record>> none;
  return wire::CreateCommandDirect(builder, number, &none);
}

}  // namespace

std::uint64_t CommandQueue::push(std::vector<Table> tables, std::shared_ptr<const Schema> schema) {
  waiting_.push_back({std::move(tables), std::move(schema), std::nullopt});
  return last_queued();
}

void CommandQueue::import(std::uint64_t last_applied, std::size_t waiting) {
  TICKFLOCK_ASSERT(last_queued() == 0);
  last_applied_ = last_applied;
  last_imported_ = last_applied + waiting;
  awaits_first_welcome_ = true;
}

std::uint64_t CommandQueue::own_last(std::uint64_t last) const {
  return last > last_imported_ + skipped_ ? last - skipped_ : std::min(last, last_imported_);
}

std::uint64_t CommandQueue::own_number(std::uint64_t number) const {
  const bool was_skipped = number > last_imported_ && number <= last_imported_ + skipped_;
  return was_skipped ? 0 : own_last(number);
}

void CommandQueue::restart(std::uint64_t last) {
  streamed_ = 0;
  if (std::exchange(awaits_first_welcome_, false) && last > last_imported_) skipped_ = last - last_imported_;
  // A server that starts from an older save lacks commands that it had confirmed.
  const std::uint64_t newly_lost = last_applied_ - std::clamp(own_last(last), counted_as_lost_, last_applied_);
  lost_ += newly_lost;
  if (newly_lost != 0) counted_as_lost_ = last_applied_;
}

flatbuffers::Offset<wire::Command> CommandQueue::write(flatbuffers::FlatBufferBuilder& builder, std::size_t place,
                                                       const Schema& server) const {
  const Command& command = waiting_[place];
  std::vector<flatbuffers::Offset<wire::Record>> records;
  for (const auto& [type, table] : command.tables) {
    // It may have been written for a server that has since restarted with another schema.
    detail::Binding binding{type, {}};
    if (command.schema.get() != &server && !bind_type(*type, server, binding).empty())
      return empty_command(builder, number_at(place));
    records.push_back(protocol::put_record(builder, server.index_of(*binding.type), table));
  }
  return wire::CreateCommandDirect(builder, number_at(place), &records);
}

// Its largest table, with no bytes, so that the server's refusal can name that.
flatbuffers::Offset<wire::Command> CommandQueue::write_too_large(flatbuffers::FlatBufferBuilder& builder,
                                                                 std::size_t place, const Schema& server) const {
  const std::vector<Table>& tables = waiting_[place].tables;
  const auto largest = std::ranges::max_element(tables, {}, [](const Table& table) { return table.second.size(); });
  const Type* theirs = largest != tables.end() ? server.find(largest->first->name) : nullptr;
  if (theirs == nullptr) return empty_command(builder, number_at(place));
  const std::vector<std::uint8_t> none;
  const auto type = static_cast<std::uint16_t>(server.index_of(*theirs));
  const std::vector records{wire::CreateRecordDirect(builder, type, &none)};
  return wire::CreateCommandDirect(builder, number_at(place), &records);
}

void CommandQueue::fill(protocol::StreamSender& stream, flatbuffers::FlatBufferBuilder& builder, const Schema& server,
                        Limits limits, Time now) {
  for (; streamed_ < waiting_.size() && stream.has_room(); ++streamed_) {
    if (!waiting_[streamed_].sent) waiting_[streamed_].sent = now;
    builder.Clear();
    Bytes message = protocol::finish(builder, wire::CreateClientMessage(builder, write(builder, streamed_, server)));
    if (message.size() > limits.max_message_bytes) {  // it would end the session
      builder.Clear();
      const auto stand_in = limits.version >= 2 ? write_too_large(builder, streamed_, server)
                                                : empty_command(builder, number_at(streamed_));
      message = protocol::finish(builder, wire::CreateClientMessage(builder, stand_in));
    }
    stream.push(message);
  }
}

std::optional<CommandQueue::Applied> CommandQueue::take_applied(std::uint64_t last, Time now) {
  if (waiting_.empty() || last_applied_ >= own_last(last)) return std::nullopt;
  const Duration latency = now - waiting_.front().sent.value_or(now);
  waiting_.pop_front();
  streamed_ -= std::min<std::size_t>(streamed_, 1);
  return Applied{++last_applied_, latency};
}

}  // namespace tickflock::client
