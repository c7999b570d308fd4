#include "client-sim/bots/swarm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tickflock::bots {
namespace {

using namespace std::chrono_literals;
using State = Client::State;

constexpr std::size_t max_joining_at_once = 200;
constexpr std::size_t max_listed_failures = 5;
constexpr std::size_t max_listed_refusals = 16;

}  // namespace

Swarm::Swarm(Options options, Time now) : options_(std::move(options)), phase_start_(now) {
  bots_.reserve(options_.plan.bots);
  report_.bots = options_.plan.bots;
}

void Swarm::fail(std::string why) {
  if (report_.failures.size() < max_listed_failures) report_.failures.push_back(std::move(why));
}

void Swarm::add_bot() {
  const std::size_t index = bots_.size();
  const auto verifying_among = [&](std::size_t count) {
    return std::ceil(static_cast<double>(count) * options_.plan.verify_percent / 100);
  };
  Random random(detail::mix(options_.plan.seed) + detail::mix(index + 1));
  Bot& bot = bots_.emplace_back();
  bot.verifies = index == 0 || verifying_among(index + 1) > verifying_among(index);
  report_.verifying += bot.verifies ? 1 : 0;
  ClientOptions client = options_.client;
  client.seed = random();
  client.decode = bot.verifies;
  bot.behaviour = options_.behaviour(index, random);
  client.view = bot.behaviour->view();
  client.join_options = bot.behaviour->options_to_join_with();
  if (options_.adjust) options_.adjust(index, client);
  bot.client = std::make_unique<Client>(options_.endpoint(index), client);

  bot.client->on_check([this, index](const Client::Check& check) { on_check(index, check); }).detach();
  bot.client
      ->on_applied([this](std::uint64_t, Duration latency) {
        if (phase_ >= Phase::playing) report_.latency.add(latency);
      })
      .detach();
  bot.client
      ->on_refusal([this](std::uint64_t, std::string_view reason) {
        ++report_.commands_refused;
        const bool listed =
            report_.refusals.size() < max_listed_refusals || report_.refusals.contains(std::string(reason));
        ++report_.refusals[listed ? std::string(reason) : "other reasons"];
      })
      .detach();
}

void Swarm::on_check(std::size_t index, const Client::Check& check) {
  Bot& bot = bots_[index];
  // One asked for in an earlier phase may be of a tick from before that phase ended.
  bot.checked = bot.checked || !std::exchange(bot.stale_request, false);
  bot.checking = false;
  ++report_.checks;
  const std::uint64_t reconnects = bot.client->stats().reconnects;
  if (!bot.first_check || reconnects != bot.first_check_reconnects) bot.first_check = check;
  bot.first_check_reconnects = reconnects;
  bot.last_check = check;
  if (check.matched) return;
  ++report_.checks_differed;
  fail(fmt::format(
      "bot {}: its replica differs from the server at tick {}; it has {} entities in view and the server {}", index,
      check.tick, check.entities, check.server_entities));
}

void Swarm::update_bot(std::size_t index, Time now) {
  Client& client = *bots_[index].client;
  if (phase_ == Phase::warming_up || phase_ == Phase::playing) {
    const Duration limit =
        phase_ == Phase::playing ? phase_start_ + options_.plan.duration - play_start_ : Duration::max();
    bots_[index].behaviour->play(client, to_seconds(std::min(now - play_start_, limit)));
  }
  client.update(now);
  if (client.state() == State::closed && phase_ < Phase::leaving && !std::exchange(lost_a_bot_, true)) {
    fail(report_.joined > 0 ? fmt::format("bot {}: {}", index, client.goodbye().text) : client.goodbye().text);
  }
}

void Swarm::update(Time now) {
  const bool is_last_play = phase_ == Phase::playing && now - phase_start_ >= options_.plan.duration;
  if (is_last_play) next_to_update_ = 0;  // each bot must have played to the very end
  const std::size_t most = is_last_play ? bots_.size() : options_.bots_per_update;
  for (std::size_t done = 0; done < most && next_to_update_ < bots_.size(); ++done) update_bot(next_to_update_++, now);
  if (next_to_update_ < bots_.size()) return;
  next_to_update_ = 0;
  if (lost_a_bot_ && phase_ < Phase::leaving) enter(Phase::leaving, now);

  switch (phase_) {
    case Phase::joining:
      join(now);
      break;
    case Phase::warming_up:
      if (now - phase_start_ >= options_.plan.warm_up / 2 &&
          (check_all() == 0 || now - phase_start_ > options_.check_timeout) &&
          now - phase_start_ >= options_.plan.warm_up) {
        enter(Phase::playing, now);
      }
      break;
    case Phase::playing:
      take_turn(now);
      if (now - phase_start_ >= options_.plan.duration) enter(Phase::checking, now);
      break;
    case Phase::checking:
      finish_checks(now);
      break;
    default:
      if (std::ranges::all_of(bots_, [](const Bot& bot) {
            return bot.client->state() == State::closed || bot.client->welcome().player == 0;
          }))
        phase_ = Phase::done;
  }
}

void Swarm::cut_short(Time now) {
  if (phase_ == Phase::joining) fail("interrupted before all had joined");
  if (phase_ < Phase::checking) enter(phase_ == Phase::joining ? Phase::leaving : Phase::checking, now);
}

void Swarm::enter(Phase phase, Time now) {
  if (phase_ == Phase::joining) {
    report_.join_seconds = to_seconds(now - phase_start_);
    play_start_ = now;
  }
  if (phase_ == Phase::playing) count_traffic(now);
  if (phase == Phase::leaving) sum_up();
  for (Bot& bot : bots_) {
    bot.checked = false;
    bot.stale_request = bot.checking;
    if (phase == Phase::playing) bot.at_start = bot.client->stats();
    if (phase == Phase::leaving) bot.client->leave();
  }
  phase_ = phase;
  phase_start_ = now;
  next_turn_ = now + 500ms;
}

void Swarm::join(Time now) {
  for (Bot& bot : bots_) {
    if (bot.started || bot.client->state() != State::playing) continue;
    bot.started = true;
    ++report_.joined;
    try {
      bot.behaviour->start(*bot.client);
    } catch (const std::exception& error) {
      fail(error.what());
      enter(Phase::leaving, now);
      return;
    }
  }
  const double due = 1 + (to_seconds(now - phase_start_) * options_.joins_per_second);
  while (bots_.size() < options_.plan.bots && static_cast<double>(bots_.size()) < due &&
         bots_.size() - report_.joined < max_joining_at_once)
    add_bot();
  if (report_.joined == options_.plan.bots) enter(options_.plan.warm_up > 0s ? Phase::warming_up : Phase::playing, now);
}

void Swarm::take_turn(Time now) {
  if (now < next_turn_) return;
  next_turn_ += 1s;
  while (!bots_[turn_ % bots_.size()].verifies) ++turn_;
  Bot& bot = bots_[turn_++ % bots_.size()];
  bot.checking = true;
  bot.client->check();
}

// Returns how many bots are not done. Nobody checks until every command has been applied.
std::size_t Swarm::check_all() {
  const auto busy = std::ranges::count_if(bots_, [](const Bot& bot) { return bot.client->pending_commands() != 0; });
  if (busy != 0 && phase_ == Phase::checking) return static_cast<std::size_t>(busy);
  std::size_t waiting = 0;
  for (Bot& bot : bots_) {
    if (!bot.verifies || bot.checked) continue;
    ++waiting;
    if (!std::exchange(bot.checking, true)) bot.client->check();
  }
  return waiting;
}

void Swarm::finish_checks(Time now) {
  const std::size_t waiting = check_all();
  if (waiting != 0 && now - phase_start_ < options_.check_timeout) return;
  if (waiting != 0)
    fail(fmt::format("{} bots did not get their commands applied and their last check within {} s", waiting,
                     to_seconds(options_.check_timeout)));
  enter(Phase::leaving, now);
}

void Swarm::count_traffic(Time now) {
  report_.seconds = to_seconds(now - phase_start_);
  for (const Bot& bot : bots_) {
    const Client::Stats stats = bot.client->stats();
    report_.bytes += stats.bytes_received - bot.at_start.bytes_received;
    report_.packets += stats.packets_received - bot.at_start.packets_received;
    report_.updates += stats.updates - bot.at_start.updates;
    report_.inputs_due += stats.inputs_due - bot.at_start.inputs_due;
    report_.inputs_missed += stats.inputs_missed - bot.at_start.inputs_missed;
    if (bot.verifies) report_.verifying_bytes += stats.bytes_received - bot.at_start.bytes_received;
  }
}

void Swarm::sum_up() {
  std::uint64_t answered = 0;
  for (const Bot& bot : bots_) {
    const Client::Stats stats = bot.client->stats();
    report_.commands_sent += stats.commands_sent;
    report_.reconnects += stats.reconnects;
    report_.commands_lost += stats.commands_lost;
    answered += stats.last_applied;
    if (bot.client->welcome().player != 0) ++report_.rooms[bot.client->welcome().room];
    if (!bot.first_check || !bot.last_check) continue;
    report_.updates_arrived += bot.last_check->updates - bot.first_check->updates;
    report_.updates_due += bot.last_check->server_updates - bot.first_check->server_updates;
  }
  report_.commands_applied = answered - std::min(answered, report_.commands_refused);
  if (report_.commands_lost != 0)
    report_.warnings.push_back(
        fmt::format("the server restarted without {} commands that it had applied", report_.commands_lost));
  if (!options_.dump || bots_.empty()) return;
  std::vector<Bots::Row>& rows = report_.entities.emplace();
  for (const Replica::Entity entity : bots_[0].client->replica().entities())
    rows.push_back(options_.dump(*bots_[0].client, entity));
}

std::string Swarm::progress(Time now) const {
  const double seconds = to_seconds(now - phase_start_);
  if (phase_ == Phase::joining) return fmt::format("joining: {} of {}", report_.joined, options_.plan.bots);
  if (phase_ == Phase::warming_up) return fmt::format("warming up: {:.0f} s", seconds);
  if (phase_ == Phase::checking)
    return fmt::format("checking: {} of {}", std::ranges::count(bots_, true, &Bot::checked), report_.verifying);
  if (phase_ != Phase::playing) return "leaving";
  std::uint64_t bytes = 0;
  for (const Bot& bot : bots_) bytes += bot.client->stats().bytes_received - bot.at_start.bytes_received;
  return fmt::format(
      "playing: {:.0f} of {:.0f} s, {} bots, {} entities in view, {:.1f} kB/s each, {} checks, {} differed", seconds,
      to_seconds(options_.plan.duration), bots_.size(), bots_[0].client->replica().size(),
      static_cast<double>(bytes) / 1000 / static_cast<double>(bots_.size()) / std::max(seconds, 0.1), report_.checks,
      report_.checks_differed);
}

}  // namespace tickflock::bots
