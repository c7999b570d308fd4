#pragma once

#include <deque>
#include <string>
#include <tickflock/client.hpp>
#include <tickflock/mirror.hpp>

#include "client-sim/viewer/painter.hpp"

namespace movers {

/// One session: its client, the replica as an ECS context, and what the player sees and does.
class PlayScreen {
 public:
  PlayScreen(tickflock::Endpoint endpoint, const std::string& token);

  /// Draws one frame.
  void frame(tickflock::Time now);
  [[nodiscard]] tickflock::Client& client() { return client_; }
  /// The player has asked for the list of servers.
  [[nodiscard]] bool finished() const { return wants_list_ && client_.state() == tickflock::Client::State::closed; }

 private:
  struct Ripple {
    ImVec2 point;
    tickflock::Time start;
  };

  void steer_camera();
  void click(tickflock::Time now);
  void paint(tickflock::Time now);
  void show_panel(tickflock::Time now);
  void show_messages(tickflock::Time now);

  std::string address_;
  tickflock::Client client_;
  ClientGame game_;
  Figures figures_;
  tickflock::Mirror<ClientGame> mirror_{client_.replica(), game_};
  ViewFeature views_{game_, figures_};

  Camera camera_;
  bool framed_ = false, wants_list_ = false;
  std::deque<Ripple> ripples_;
  std::string refusal_;
  tickflock::Time refused_at_, counted_at_;
  std::uint64_t counted_bytes_ = 0;
  double bytes_per_second_ = 0;
  std::size_t owners_ = 0;
};

}  // namespace movers
