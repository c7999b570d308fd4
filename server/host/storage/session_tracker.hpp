#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "server/host/room/room.hpp"
#include "server/host/storage/world_format.hpp"

namespace tickflock::storage {

/// Finds what has become of a room's sessions, by comparing each with what was last written of it.
/// It starts from the sessions as they are then.
class SessionTracker {
 public:
  /// A Step's fields.
  struct Written {
    flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<stored::Session>>> sessions;
    flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<stored::Progress>>> progress;
    flatbuffers::Offset<flatbuffers::Vector<PlayerId>> ended;
  };

  explicit SessionTracker(const host::Room& room);

  /// Whether anything must be saved before a client hears of it. That a notice has arrived can wait, since its client
  /// says so again when it resumes.
  [[nodiscard]] bool has_news();
  Written write(Builder& builder);

 private:
  struct Summary {
    explicit Summary(const host::Session& session);
    friend bool operator==(const Summary&, const Summary&) = default;

    PlayerId player;
    bool told_dropped, is_on_its_way_out;
    std::uint64_t last_command, last_notice, common_notice, hand_overs;
  };
  struct Known {
    Summary summary;
    std::uint64_t notices_delivered;
  };

  flatbuffers::Offset<stored::Progress> write_progress(Builder& builder, const host::Session& session,
                                                       const Known& known);

  const host::Room& room_;
  std::uint64_t revision_ = room_.sessions_revision();
  /// In the order of their players.
  std::vector<Known> known_, next_known_;
  /// Of the step that is being written, so that an event for many is in it once.
  std::unordered_map<std::string_view, flatbuffers::Offset<stored::Values>> notices_;
};

}  // namespace tickflock::storage
