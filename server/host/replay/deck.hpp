#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "server/host/replay/take.hpp"

namespace tickflock::host {

/// Plays one recorded room, with seeking and a choice of speeds. One thread at a time uses it.
///
/// A world cannot run backwards. So a seek builds another Room at the scout's last bookmark, and runs that on to the
/// tick which is wanted, while the present room stands still. The new room then takes its place.
///
/// A bookmark lacks whatever a game keeps in its systems and does not rebuild in on_restored. A take from one may then
/// *stray*: differ from the recording where the scout did not. From then on, every seek starts from the room's opening.
class Deck {
 public:
  static constexpr double min_speed = 0.1, max_speed = 16;

  /// Is given the ticks a second at which the room will run.
  using MakeRoom = std::function<std::unique_ptr<Room>(unsigned tick_rate, std::shared_ptr<Script> script)>;

  /// Throws std::runtime_error if the room does not open. The first three must outlive it and its rooms.
  Deck(const RecordingIndex& recording, const RecordedRoom& room, BookmarkBudget& budget, MakeRoom make_room);

  /// At the first tick. Call it once, before anything else.
  [[nodiscard]] std::unique_ptr<Room> first_room();

  /// It ends at the nearest tick that can be shown.
  void seek(Tick tick);
  /// Clients keep time by the tick rate in their welcome, so this takes a seek too.
  void set_speed(double speed);
  /// Call it before each tick. It works on a seek for about this long, and then gives the room that is to take the
  /// present one's place, if that is ready.
  [[nodiscard]] std::unique_ptr<Room> prepare(Duration time);

  [[nodiscard]] bool has_next_tick() const { return !target_ && tick() < findings().reach; }
  /// No later tick will ever be shown.
  [[nodiscard]] bool is_at_end() const;
  [[nodiscard]] Scout::Findings findings() const { return own_findings_ ? *own_findings_ : scout_.findings(); }
  /// Nothing unless it is seeking.
  [[nodiscard]] std::optional<Tick> target() const { return target_; }
  [[nodiscard]] bool uses_bookmarks() const { return uses_bookmarks_; }
  [[nodiscard]] double speed() const { return speed_; }
  [[nodiscard]] unsigned tick_rate() const;
  [[nodiscard]] const RecordedRoom& recorded() const { return room_; }
  [[nodiscard]] detail::InputQueue last_inputs() const { return present_->last_inputs(); }

 private:
  [[nodiscard]] Tick tick() const { return present_->replay().tick(); }
  void begin_take(std::shared_ptr<const sim::Bookmark> bookmark);
  void begin_take_for(Tick tick);
  void give_up_bookmarks(std::string_view why);
  [[nodiscard]] bool has_strayed(const Take& take) const;
  void recover_from_straying(const Take& take);

  const RecordingIndex& recording_;
  const RecordedRoom& room_;
  MakeRoom make_room_;
  Scout scout_;
  /// They count in place of the scout's, once a take from the opening has strayed. That game is not deterministic.
  std::optional<Scout::Findings> own_findings_;
  double speed_ = 1;
  bool uses_bookmarks_ = true;

  /// Each take belongs to its room.
  Take* present_ = nullptr;
  std::optional<Tick> target_;
  std::unique_ptr<Room> next_room_;
  Take* next_ = nullptr;
};

}  // namespace tickflock::host
