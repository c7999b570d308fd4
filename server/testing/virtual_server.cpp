#include "server/testing/virtual_server.hpp"

#include <algorithm>

namespace tickflock::testing {

void VirtualServer::make_lobby() {
  const auto has_saved_session = [this](const host::JoinRequest& join) {
    const auto save = saves_.find(join.room);
    return save != saves_.end() && std::ranges::count(save->second.sessions, join.key, &host::SessionState::key) != 0;
  };
  const auto deliver = [this](const std::string& name, host::Arrival& arrival) {
    to_deliver_.emplace_back(name, std::move(arrival));
    return true;
  };
  lobby = std::make_unique<host::Lobby>(
      *game.schema, options.settings, host::Lobby::Limits{options.max_rooms},
      host::Lobby::Host{.open = [this](const auto& name, const auto& plan) { to_open_.emplace_back(name, plan); },
                        .deliver = deliver,
                        .has_saved_session = has_saved_session,
                        .has_save = [this](const std::string& name) { return saves_.contains(name); },
                        .why_no_room = [] { return std::optional<host::Refused>(); },
                        .random = [this] { return random(); }},
      counters);
}

void VirtualServer::open_room(const host::RoomState* saved, Saves other_saves) {
  room.reset();
  others.clear();
  to_open_.clear();
  to_deliver_.clear();
  tasks_.clear();
  bytes_of_closed_rooms_ = 0;
  saves_ = std::move(other_saves);
  make_lobby();
  const std::string main(host::main_room);
  open(main, lobby->add(main), saved);
  for (const auto& [name, save] : saves_) {
    if (save.is_unfinished()) to_open_.emplace_back(name, lobby->add(name));
  }
  settle();
}

void VirtualServer::open(const std::string& name, const host::RoomPlan& plan, const host::RoomState* saved) {
  host::JobRunner* runner = this;
  auto opened = std::make_unique<host::Room>(
      game, options.settings, host::Room::Start{name, ++epoch, options.first_count, saved, plan, runner, crew},
      counters);
  if (on_open) on_open(*opened, saved);
  slot_of(name) = std::move(opened);
  lobby->opened(name, now);
}

void VirtualServer::settle() {
  while (!to_open_.empty() || !to_deliver_.empty()) {
    if (!to_open_.empty()) {
      const auto [name, plan] = std::move(to_open_.front());
      to_open_.pop_front();
      const auto save = saves_.extract(name);
      open(name, plan, save ? &save.mapped() : nullptr);
      continue;
    }
    auto [name, arrival] = std::move(to_deliver_.front());
    to_deliver_.pop_front();
    slot_of(name)->admit(arrival.request, std::move(arrival.transport), now);
  }
  for (const host::Reply& reply : lobby->take_replies()) reply.send();
}

void VirtualServer::tick_rooms() {
  run_jobs();
  tick_room();
  for (const auto& [name, other] : others) other->tick(now);

  std::vector<host::Room*> to_see_to;
  const auto note = [&](host::Room& each) {
    if (each.needs_lobby() || each.is_finished()) to_see_to.push_back(&each);
  };
  note(*room);
  for (const auto& [name, other] : others) note(*other);
  for (host::Room* each : to_see_to) {
    host::RoomNews news = each->take_news();
    const bool has_let_someone_in = !each->sessions().empty();
    if (each->is_finished() && !has_let_someone_in) retire(std::string(each->name()));
    lobby->hear(std::move(news), now);
    settle();
  }
}

void VirtualServer::retire(const std::string& name) {
  const Goodbye goodbye{Reason::no_room, "the room is empty"};
  const std::unique_ptr<host::Room> closed = std::move(slot_of(name));
  others.erase(name);
  closed->close(goodbye);
  bytes_of_closed_rooms_ += closed->traffic().bytes_sent;
  lobby->closed(name, goodbye);
  closed->simulation().tear_down();
  if (name == host::main_room) open(name, lobby->add(name), nullptr);
}

void VirtualServer::for_each_room(const std::function<void(const host::Room&)>& visit) const {
  visit(*room);
  for (const auto& [name, other] : others) visit(*other);
}

std::uint64_t VirtualServer::bytes_sent() const {
  std::uint64_t bytes = bytes_of_closed_rooms_;
  for_each_room([&](const host::Room& each) { bytes += each.traffic().bytes_sent; });
  return bytes;
}

const JobSettings* VirtualServer::settings_of(std::size_t type) const {
  const auto handler = tickflock::detail::handlers_of(network_.jobs).find(type);
  return handler == tickflock::detail::handlers_of(network_.jobs).end() ? nullptr : &handler->second.settings;
}

bool VirtualServer::start(const std::shared_ptr<host::JobTask>& task) {
  const JobSettings& settings = *settings_of(task->type);
  const auto alike = std::ranges::count(tasks_, task->type, [](const auto& other) { return other.second->type; });
  if (static_cast<std::size_t>(alike) >= settings.threads + settings.max_waiting) return false;
  tasks_.emplace_back(now, task);
  return true;
}

void VirtualServer::run_jobs() {
  std::erase_if(tasks_, [](const auto& each) { return each.second->stop.stop_requested(); });
  for (; !tasks_.empty() && now - tasks_.front().first >= network_.job_time; tasks_.pop_front()) {
    host::JobTask& task = *tasks_.front().second;
    task.run(tickflock::detail::handlers_of(network_.jobs).at(task.type), [this] { return now; });
  }
}

}  // namespace tickflock::testing
