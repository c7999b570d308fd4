#include <fmt/core.h>

#include <deque>
#include <tickflock/testing.hpp>

#include "server/host/room/failure.hpp"
#include "tests/simulation/faults.hpp"
#include "tests/support/bank_customer.hpp"
#include "tests/support/journaling.hpp"

namespace tickflock::simulation {
namespace {

using namespace std::chrono_literals;
using storage::ConfirmAfter;
using testing::Journaling;
using Outcome = testing::MemoryFolder::Outcome;

constexpr std::size_t max_customers = 5;

/// The rarer an operation is, the likelier.
double chance_of_crash(const std::string& operation) {
  if (operation.starts_with("remove")) return 0.3;
  return operation.ends_with("the save") ? 0.006 : 0.02;
}

class Crashing {
 public:
  Crashing(std::uint64_t seed, Tally& tally) : faults_(seed, tally) {
    server_.job_time = from_seconds(random_.between(0, 0.5));
    server_.jobs.handle<bank::Charge>([this](const auto& charge, const auto& job) { return answer(charge, job); },
                                      {.retry = random_.chance(0.7)});
    saves_.folder->on_operation = [this](const std::string& operation) { return during(operation); };
    if (random_.chance(0.2)) start_from_format_1();
  }

  void run() {
    is_playing_ = true;
    while (ticks_ < faulty_ticks) {
      tick();
      do_chores();
      if (!is_dead_ && may_crash() && faults_.happens("crashes between writes", 0.004)) is_dead_ = true;
      if (is_dead_) restart();
      if (random_.chance(0.01)) check_copies();
      if (faults_.happens("states compared with their rooms", 0.004) && !saves_.is_saved_exactly())
        throw std::runtime_error("a save is not what its room is");
      if (faults_.happens("disks that fail or hang", 0.002)) trouble_the_disk();
    }
    settle();
  }

 private:
  struct Actor {
    explicit Actor(testing::Player& own) : player(own), customer(*own.client) {}

    testing::Player& player;
    bank::Customer customer;
    Time trouble_ends;
  };

  Journaling::Options choose_options() {
    constexpr std::array intervals{0ms, 100ms, 500ms, 500ms, 3'600'000ms};
    return {random_.chance(0.5) ? ConfirmAfter::flush : ConfirmAfter::write,
            intervals.at(random_.below(intervals.size())), random_.chance(0.7) ? 0 : std::size_t{20'000}, random_()};
  }

  /// A format 1 file differs from a base alone only in its version.
  void start_from_format_1() {
    add_actor();
    saves_.tick(40);
    saves_.stop();
    const storage::Header header = storage::file_header({storage::save_format.magic, "", 1});
    saves_.folder->reset(Journaling::file_name,
                         saves_.saved().replace(0, header.size(), std::string(header.begin(), header.end())));
    saves_.restart();
    ++tally_["upgrades"];
  }

  /// It answers differently each time. A charge that comes under a second key was forgotten after it had begun.
  bank::Charged answer(const bank::Charge& charge, const JobContext& job) {
    if (keys_.try_emplace({charge.player, charge.number}, job.key).first->second != job.key) job_was_forgotten_ = true;
    return {random_.below(1000)};
  }

  void add_actor() {
    actors_.emplace_back(server_.connect({.join_timeout = 1h, .resume_timeout = 1h}, faults_.choose_link()));
    ++tally_["joins"];
  }

  void tick() {
    if (actors_.size() < max_customers && random_.chance(0.02)) add_actor();
    if (random_.chance(0.01)) chance_to_pay_ = random_.chance(0.4) ? 0 : random_.between(0, 0.4);
    for (Actor& actor : actors_) {
      faults_.disturb(server_, actor.player, actor.trouble_ends);
      if (random_.chance(chance_to_pay_)) actor.customer.pay();
    }
    server_.tick();
    ++ticks_;
    audit();
  }

  void audit() {
    if (job_was_forgotten_) throw std::runtime_error("a job that had begun was forgotten");
    for (Actor& actor : actors_) {
      if (const std::string& problem = actor.customer.problem(); !problem.empty())
        throw std::runtime_error(fmt::format("player {}: {}", actor.player.client->welcome().player, problem));
    }
  }

  /// Without a flush, nothing is promised while the alarm is raised.
  [[nodiscard]] bool may_crash() const {
    return is_playing_ && (options_.confirm_after == ConfirmAfter::flush || saves_.counters().saves_behind == 0);
  }

  void do_chores() {
    while (!is_dead_ && saves_.chores_waiting() != 0 && random_.chance(0.8))
      saves_.run_chore(random_.below(static_cast<std::uint32_t>(saves_.chores_waiting())));
  }

  // The room and the other chores go on while an operation takes its time.
  Outcome during(const std::string& operation) {
    if (!is_playing_) return Outcome::done;
    if (random_.chance(0.15) && !std::exchange(is_nested_, true)) {
      for (std::uint32_t count = 1 + random_.below(3); count > 0 && !is_dead_; --count) {
        // A chore would take an exception for the disk's.
        if (broken_promise_.empty()) broken_promise_ = host::failure_of([&] { tick(); }).value_or("");
        do_chores();
      }
      is_nested_ = false;
    }
    if (is_dead_) return Outcome::done;  // which comes to nothing, since the disk is broken
    if (faults_.happens("writes that fail", 0.003)) return Outcome::fails;
    if (!may_crash() || !faults_.happens(("crashes at: " + operation).c_str(), chance_of_crash(operation)))
      return Outcome::done;
    is_dead_ = saves_.folder->is_broken = true;
    return Outcome::fails;
  }

  void trouble_the_disk() {
    const bool is_full = random_.chance(0.5);
    saves_.folder->is_broken = is_full;
    for (std::uint32_t count = random_.below(200); count > 0; --count) {
      tick();
      if (is_full) saves_.run_all_chores();
    }
    saves_.folder->is_broken = false;
  }

  void restart() {
    if (!broken_promise_.empty()) throw std::runtime_error(broken_promise_);
    is_dead_ = saves_.folder->is_broken = false;
    if (options_.confirm_after == ConfirmAfter::flush && faults_.happens("losses of power", 0.7))
      saves_.folder->reset(Journaling::file_name, saves_.folder->contents_after_power_loss(Journaling::file_name));
    saves_.restart();
    if (saves_.loss) throw std::runtime_error(*saves_.loss);
  }

  /// A backup, and what a loss of power would leave, must both open.
  void check_copies() {
    for (const auto& copy : {saves_.folder->contents(Journaling::file_name),
                             saves_.folder->contents_after_power_loss(Journaling::file_name)}) {
      if (!copy) continue;
      ++tally_["copies opened"];
      if (const auto loss = saves_.recover(*copy).loss) throw std::runtime_error(*loss);
    }
  }

  void settle() {
    if (!broken_promise_.empty()) throw std::runtime_error(broken_promise_);
    is_playing_ = false;
    for (Actor& actor : actors_) faults_.end(actor.player);
    const auto is_served = [](const Actor& actor) { return actor.customer.is_served(); };
    for (const Time end = server_.now() + 60s; !std::ranges::all_of(actors_, is_served); audit()) {
      if (server_.now() > end) throw std::runtime_error("a customer is never served");
      saves_.tick();
    }
    for (const Actor& actor : actors_) tally_["payments"] += actor.customer.account().paid;
  }

  Faults faults_;
  Random& random_ = faults_.random;
  Tally& tally_ = faults_.tally;
  testing::Fixture<bank::Types> server_{bank::set_up, {{.seed = random_(), .resume_time = 1h}}};
  Journaling::Options options_ = choose_options();
  Journaling saves_{server_, options_};
  std::deque<Actor> actors_;
  std::map<std::pair<PlayerId, std::uint32_t>, std::string> keys_;
  std::string broken_promise_;
  double chance_to_pay_ = 0.1;
  int ticks_ = 0;
  bool is_playing_ = false, is_dead_ = false, is_nested_ = false, job_was_forgotten_ = false;
};

}  // namespace

void run_crashing_seed(std::uint64_t seed, Tally& tally) { Crashing(seed, tally).run(); }

}  // namespace tickflock::simulation
