#include "client-sim/viewer/play_screen.hpp"

#include <cmath>
#include <set>

namespace movers {
namespace {

using namespace std::chrono_literals;
using tickflock::Time;
using State = tickflock::Client::State;

constexpr auto ripple_time = 400ms;
constexpr auto refusal_time = 4s;
constexpr float drag_pixels = 6;
constexpr float max_scale = 120;
constexpr ImGuiWindowFlags overlay = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize |
                                     ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav;

}  // namespace

PlayScreen::PlayScreen(tickflock::Endpoint endpoint, const std::string& token)
    : address_(endpoint.address), client_(std::move(endpoint), {.schema = &Types::schema(), .token = token}) {
  const auto show = [this](std::string_view text) {
    refusal_ = text;
    refused_at_ = tickflock::Clock::now();
  };
  client_.on_refusal([show](std::uint64_t, std::string_view reason) { show(reason); }).detach();
  client_.on_announcement(show).detach();
}

void PlayScreen::frame(Time now) {
  camera_.window = ImGui::GetIO().DisplaySize;
  if (client_.welcome().player != 0 && camera_.window.x > 0 && camera_.window.y > 0) {
    steer_camera();
    click(now);
  }
  client_.update(now);
  mirror_.update(now);
  views_.execute();
  if (framed_) {
    paint(now);
    show_panel(now);
  }
  show_messages(now);
}

void PlayScreen::steer_camera() {
  const ImGuiIO& input = ImGui::GetIO();
  const tickflock::Client::Welcome& welcome = client_.welcome();
  const float fit = camera_.scale_to_fit(welcome.world_size);
  if (!std::exchange(framed_, true)) camera_.scale = std::max(fit, camera_.scale_to_fit(128));
  if (!input.WantCaptureMouse) {
    if (input.MouseWheel != 0)
      camera_.zoom(input.MousePos,
                   std::clamp(camera_.scale * std::pow(1.2F, input.MouseWheel), fit / 2, std::max(fit, max_scale)));
    if (ImGui::IsMouseDragging(ImGuiMouseButton_Left, drag_pixels) || ImGui::IsMouseDragging(ImGuiMouseButton_Middle)) {
      camera_.x -= input.MouseDelta.x / camera_.scale;
      camera_.y += input.MouseDelta.y / camera_.scale;
    }
  }
  if (welcome.max_view > 0)
    camera_.scale = std::max(camera_.scale, std::max(camera_.window.x, camera_.window.y) / welcome.max_view);
  camera_.x = std::clamp(camera_.x, -welcome.world_size / 2, welcome.world_size / 2);
  camera_.y = std::clamp(camera_.y, -welcome.world_size / 2, welcome.world_size / 2);
  client_.set_view(camera_.view());
}

void PlayScreen::click(Time now) {
  const ImGuiIO& input = ImGui::GetIO();
  if (input.WantCaptureMouse || client_.state() != State::playing) return;
  const ImVec2 point = camera_.to_world(input.MousePos);
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Right)) {
    client_.send(RightMouse{}, MouseDown{point.x, point.y});
  } else if (ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
             input.MouseDragMaxDistanceSqr[0] < drag_pixels * drag_pixels) {
    client_.send(LeftMouse{}, MouseDown{point.x, point.y});
  } else {
    return;
  }
  ripples_.push_back({point, now});
}

void PlayScreen::paint(Time now) {
  ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
  paint_ground(canvas, camera_, client_.welcome().world_size);
  paint_figures(canvas, camera_, figures_, client_.welcome().player);
  while (!ripples_.empty() && now - ripples_.front().start > ripple_time) ripples_.pop_front();
  for (const Ripple& ripple : ripples_) {
    const auto age = static_cast<float>(tickflock::to_seconds(now - ripple.start) / tickflock::to_seconds(ripple_time));
    canvas.AddCircle(camera_.to_screen(ripple.point.x, ripple.point.y), 8 + (26 * age),
                     ImColor(1.0F, 1.0F, 1.0F, 1 - age), 32, 2);
  }
}

void PlayScreen::show_panel(Time now) {
  const tickflock::Client::Stats stats = client_.stats();
  if (now - counted_at_ >= 500ms) {
    bytes_per_second_ =
        static_cast<double>(stats.bytes_received - std::exchange(counted_bytes_, stats.bytes_received)) /
        tickflock::to_seconds(now - std::exchange(counted_at_, now));
    std::set<tickflock::PlayerId> owners{0, client_.welcome().player};
    for (const Figure& figure : figures_) owners.insert(figure.owner);
    owners_ = owners.size() - 1;
  }
  ImGui::SetNextWindowPos({12, 12});
  ImGui::Begin("panel", nullptr, overlay);
  ImGui::TextColored(ImColor(colour_of(client_.welcome().player)), "Player %u in %s", client_.welcome().player,
                     client_.welcome().room.c_str());
  ImGui::TextDisabled("%s", address_.c_str());
  ImGui::Separator();
  ImGui::Text("Players in view %6zu\nEntities      %8zu", owners_, figures_.size());
  ImGui::Text("Ping       %8.0f ms\nBandwidth %7.1f kB/s", tickflock::to_milliseconds(stats.round_trip),
              bytes_per_second_ / 1000);
  if (ImGui::Button("Leave")) {
    wants_list_ = true;
    client_.leave();
  }
  ImGui::End();
}

void PlayScreen::show_messages(Time now) {
  const State state = client_.state();
  const bool is_quiet = state == State::playing;
  ImGui::SetNextWindowPos({camera_.window.x / 2, is_quiet ? camera_.window.y - 2 : camera_.window.y / 2},
                          ImGuiCond_Always, {0.5F, is_quiet ? 1 : 0.5F});
  ImGui::Begin("messages", nullptr,
               overlay | (is_quiet ? ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoBackground : 0));
  if (is_quiet && !refusal_.empty() && now - refused_at_ < refusal_time) {
    ImGui::TextColored({1, 0.7F, 0.4F, 1}, "Refused: %s", refusal_.c_str());
  } else if (is_quiet) {
    ImGui::TextDisabled("Right-click makes a mover. Left-click sends yours. Drag to pan, scroll to zoom.");
  } else if (state == State::resuming) {
    ImGui::Text("Connection lost: %s. Reconnecting...", client_.goodbye().text.c_str());
  } else if (state != State::closed) {
    ImGui::Text("%s %s...", state == State::joining ? "Joining" : "Leaving", address_.c_str());
  } else {
    ImGui::Text("Disconnected: %s", client_.goodbye().text.c_str());
    if (ImGui::Button("Join again")) client_.join_anew();
    ImGui::SameLine();
    wants_list_ = ImGui::Button("Other servers") || wants_list_;
  }
  ImGui::End();
}

}  // namespace movers
