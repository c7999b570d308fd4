#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <tickflock/schema.hpp>
#include <utility>
#include <vector>

#include "protocol/wire/messages.hpp"
#include "protocol/wire/stream.hpp"

namespace tickflock::client {

/// Keeps each command until the server has applied it, so that a new connection can send it again.
class CommandQueue {
 public:
  /// One of a command's components, as a FlatBuffer of its type.
  using Table = std::pair<const Type*, std::vector<std::uint8_t>>;

  struct Applied {
    std::uint64_t number;
    Duration latency;
  };

  /// Returns the command's number. `schema` keeps the tables' types alive, and is null for a game's compiled ones.
  std::uint64_t push(std::vector<Table> tables, std::shared_ptr<const Schema> schema);

  /// Of one connection.
  struct Limits {
    std::size_t max_message_bytes;
    std::uint16_t version;
  };

  /// Begins a connection, whose stream has none of them, to a server that has applied them up to `last`.
  void restart(std::uint64_t last);
  /// Hands the stream as many as it has room for, in the terms of the server's schema.
  void fill(protocol::StreamSender& stream, flatbuffers::FlatBufferBuilder& builder, const Schema& server,
            Limits limits, Time now);
  /// Forgets the oldest, if the server has applied it.
  std::optional<Applied> take_applied(std::uint64_t last, Time now);
  /// The caller's number for the server's; 0 for a command that another process sent.
  [[nodiscard]] std::uint64_t own_number(std::uint64_t number) const;

  /// Carries on from an exported session, whose waiting commands are pushed next.
  void import(std::uint64_t last_applied, std::size_t waiting);
  /// The waiting command at this place, with the server's number for it.
  flatbuffers::Offset<wire::Command> write(flatbuffers::FlatBufferBuilder& builder, std::size_t place,
                                           const Schema& server) const;
  [[nodiscard]] std::uint64_t number_at(std::size_t place) const { return last_applied_ + 1 + place + skipped_; }

  [[nodiscard]] std::size_t size() const { return waiting_.size(); }
  [[nodiscard]] std::uint64_t last_queued() const { return last_applied_ + waiting_.size(); }
  [[nodiscard]] std::uint64_t last_applied() const { return last_applied_; }
  /// How many were applied, and then undone because the server was killed before it had saved them.
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  struct Command {
    std::vector<Table> tables;
    std::shared_ptr<const Schema> schema;
    std::optional<Time> sent;
  };

  [[nodiscard]] std::uint64_t own_last(std::uint64_t last) const;
  flatbuffers::Offset<wire::Command> write_too_large(flatbuffers::FlatBufferBuilder& builder, std::size_t place,
                                                     const Schema& server) const;

  std::deque<Command> waiting_;
  /// How many of them the present connection's stream has.
  std::size_t streamed_ = 0;
  std::uint64_t last_applied_ = 0, lost_ = 0;
  /// Commands up to this one are kept, or are in `lost_` already.
  std::uint64_t counted_as_lost_ = 0;

  // The process that exported a session may have sent more commands afterwards. The server would take this one's next
  // commands for repeats of those, so on the wire their numbers are skipped.
  std::uint64_t last_imported_ = 0, skipped_ = 0;
  bool awaits_first_welcome_ = false;
};

}  // namespace tickflock::client
