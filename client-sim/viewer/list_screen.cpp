#include "client-sim/viewer/list_screen.hpp"

#include <imgui.h>

#include <movers.hpp>

namespace movers {
namespace {

std::optional<std::string> show_server(const tickflock::Discovery::Server& server) {
  std::optional<std::string> chosen;
  ImGui::PushID(server.url.c_str());
  ImGui::TextUnformatted(server.name.c_str());
  ImGui::SameLine();
  ImGui::TextDisabled("%s", server.url.c_str());
  if (server.game != Types::schema().name()) {
    ImGui::TextDisabled("  runs another game: %s", server.game.c_str());
  } else if (server.rooms.empty() &&
             ImGui::Button(server.needs_token ? "Join, with the token from --token" : "Join", {-1, 0})) {
    chosen = server.url;
  } else {
    for (const tickflock::Discovery::Room& room : server.rooms) {
      const std::string label = room.name + ": " + std::to_string(room.players) + " playing###" + room.name;
      if (ImGui::Button(label.c_str(), {-1, 0})) chosen = server.url + "/" + room.name;
    }
  }
  ImGui::PopID();
  ImGui::Spacing();
  return chosen;
}

}  // namespace

std::optional<std::string> ListScreen::frame(tickflock::Time now) {
  discovery_.update(now);
  std::optional<std::string> chosen;
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({window.x / 2, window.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({520, 380});
  ImGui::Begin("Tickflock: servers on this network", nullptr,
               ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoCollapse | ImGuiWindowFlags_NoMove);
  ImGui::BeginChild("servers", {0, error_.empty() ? -40.0F : -76.0F});
  const auto servers = discovery_.servers();
  if (servers.empty()) ImGui::TextDisabled("Looking...");
  for (const tickflock::Discovery::Server& server : servers) {
    if (auto own = show_server(server)) chosen = std::move(own);
  }
  ImGui::EndChild();
  ImGui::Separator();
  ImGui::SetNextItemWidth(-70);
  const bool entered = ImGui::InputTextWithHint("##address", "or HOST:PORT/ROOM", typed_.data(), typed_.size(),
                                                ImGuiInputTextFlags_EnterReturnsTrue);
  ImGui::SameLine();
  if ((ImGui::Button("Join", {-1, 0}) || entered) && typed_[0] != '\0') chosen = typed_.data();
  if (!error_.empty()) ImGui::TextWrapped("%s", error_.c_str());
  ImGui::End();
  return chosen;
}

}  // namespace movers
