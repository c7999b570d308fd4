#pragma once

#include <memory>
#include <optional>

#include "server/host/replay/scout.hpp"
#include "server/host/room/script.hpp"

namespace tickflock::host {

/// One run of a recorded room for its onlookers, from its start or from a bookmark. Each seek begins another.
class Take final : public Script, private detail::Outbox {
 public:
  /// `bookmark` may be null. The recording must outlive it.
  Take(const RecordingIndex& recording, const RecordedRoom& room, storage::RoomReplay::Origin origin,
       std::shared_ptr<const sim::Bookmark> bookmark)
      : recording_(recording), room_(room), origin_(origin), bookmark_(std::move(bookmark)) {}

  /// Throws std::runtime_error if the room does not open.
  sim::Simulation& set_up(detail::ChangeSink& changes, detail::Outbox& outbox) override;
  /// Only before the room's last tick.
  void step() override;
  [[nodiscard]] PlayerId first_onlooker() const override { return recording_.first_onlooker(); }

  [[nodiscard]] const storage::RoomReplay& replay() const { return *replay_; }
  [[nodiscard]] bool is_from_bookmark() const { return bookmark_ != nullptr; }
  /// What went into the tick that it is at.
  [[nodiscard]] detail::InputQueue last_inputs();

 private:
  /// The first that the recording mentions, of this tick and those after it. Valid until the next call.
  const stored::Tick& recorded_from(Tick tick);

  // Of all that the game says, only its events are for onlookers.
  void send_event(const detail::Recipients& to, std::size_t type, Bytes table) override {
    outbox_->send_event(to, type, table);
  }
  void refuse(const Sender& /*sender*/, std::string_view /*reason*/) override {}
  void refuse_for_entity_limit(const Sender& /*sender*/) override {}

  const RecordingIndex& recording_;
  const RecordedRoom& room_;
  storage::RoomReplay::Origin origin_;
  std::shared_ptr<const sim::Bookmark> bookmark_;
  detail::Outbox* outbox_ = nullptr;
  std::unique_ptr<storage::RoomReplay> replay_;

  /// The frame that it has read last.
  const RecordedRoom::Frame* frame_ = nullptr;
  storage::Buffer frame_bytes_;
  const stored::Entry* entry_ = nullptr;
};

}  // namespace tickflock::host
