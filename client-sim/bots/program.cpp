// Bots as a program: flags, real sockets, the progress line and the exit status.
#include <fmt/core.h>

#include <boost/nowide/args.hpp>
#include <csignal>
#include <cstdlib>

#include "client-sim/bots/connect_flags.hpp"
#include "client-sim/bots/match_flags.hpp"
#include "client-sim/bots/swarm.hpp"
#include "server/cli/command_line.hpp"
#include "server/os/process.hpp"

namespace tickflock {
namespace {

using namespace std::chrono_literals;
using bots::Swarm;

constexpr std::size_t spare_descriptors = 32;
constexpr double busy_cpu_share = 0.9;
/// Updating a bot that has nothing to do is mostly waiting for its memory. So in a large swarm each round updates only
/// this many, or as many more as it takes to reach every bot in this many rounds.
constexpr std::size_t bots_per_round = 500, max_rounds_per_bot = 10;
constexpr double late_milliseconds = 50;

volatile std::sig_atomic_t interrupted = 0;

/// The first signal ends the play; a second ends the process.
void on_interrupt(int signal) {
  if (interrupted != 0) std::_Exit(128 + signal);
  interrupted = 1;
  static_cast<void>(std::signal(signal, on_interrupt));  // Windows forgets a handler once it has run
}

/// One line that rewrites itself on a terminal, and otherwise a line for each phase and every few seconds.
class Progress {
 public:
  explicit Progress(bool quiet) : quiet_(quiet) {}

  void show(const Swarm& swarm, Time now) {
    if (quiet_ || (now < next_ && swarm.phase() == phase_)) return;
    phase_ = swarm.phase();
    next_ = now + (terminal_ ? 200ms : 5000ms);
    if (terminal_) {
      fmt::print(stderr, "\r\033[K{}", phase_ == Swarm::Phase::done ? "" : swarm.progress(now));
    } else if (swarm.has_players() && phase_ < Swarm::Phase::leaving) {
      fmt::print(stderr, "{}\n", swarm.progress(now));
    }
  }

 private:
  bool quiet_, terminal_ = os::errors_go_to_a_terminal();
  Swarm::Phase phase_ = Swarm::Phase::joining;
  Time next_;
};

Bots::Row describe_fields(const Client& client, Replica::Entity entity) {
  Bots::Row row{{"id", entity.id().value}};
  for (const Type& type : client.schema()->types()) {
    if (entity.has(type) && type.fields.empty()) row.emplace_back(type.name, true);
    for (std::size_t at = 0; entity.has(type) && at < type.fields.size(); ++at) {
      auto& [name, value] = row.emplace_back(type.name + "." + type.fields[at].name, nullptr);
      if (type.fields[at].type == Scalar::text) {
        value = std::string(entity.text(type, at));
      } else {
        value = entity.number(type, at);
      }
    }
  }
  return row;
}

bots::Report run_swarm(Network& network, Swarm::Options options, bool quiet) {
  const Duration interval = options.plan.bots > bots_per_round ? 5ms : 2ms;
  options.bots_per_update = std::max(bots_per_round, (options.plan.bots / max_rounds_per_bot) + 1);
  Swarm swarm(std::move(options), Clock::now());
  Progress progress(quiet);
  bots::Durations rounds;
  Duration cpu{};
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, on_interrupt));
  while (swarm.phase() != Swarm::Phase::done) {
    const Time now = Clock::now();
    const Duration cpu_before = os::cpu_time();
    if (interrupted != 0) swarm.cut_short(now);
    swarm.update(now);
    progress.show(swarm, now);
    network.run_until(std::max(now + interval, Clock::now() + (interval / 2)));
    if (swarm.phase() != Swarm::Phase::playing) continue;
    cpu += os::cpu_time() - cpu_before;
    rounds.add(Clock::now() - now);
  }
  bots::Report report = std::move(swarm.report());
  report.cpu_share = report.seconds > 0 ? to_seconds(cpu) / report.seconds : 0;
  if (const double late = rounds.percentile_ms(99).value_or(0);
      report.cpu_share > busy_cpu_share || late > late_milliseconds) {
    report.warnings.push_back(
        fmt::format("the bots themselves are the bottleneck, at {:.0f}% of a core and up to {:.0f} ms late; lower "
                    "--verify, or share them among processes",
                    report.cpu_share * 100, late));
  }
  return report;
}

void print_report(const std::string& program, const bots::Report& report, bool json) {
  for (const std::string& warning : report.warnings) fmt::print(stderr, "{}: warning: {}\n", program, warning);
  for (const std::string& failure : report.failures) fmt::print(stderr, "{}: {}\n", program, failure);
  if (json || report.joined != 0) fmt::print("{}", json ? to_json(report) : to_text(report));
}

}  // namespace

int Bots::run(int argc, char** argv, const std::function<std::unique_ptr<Behaviour>(std::size_t, Random)>& make) const {
  return run_program(name_, [&] {
    const boost::nowide::args in_utf8(argc, argv);
    Swarm::Options options{.behaviour = make};
    Plan& plan = options.plan;
    client::ConnectFlags connect;
    bots::MatchFlags match;
    std::string url = "udp://127.0.0.1:7777";
    std::size_t rooms = 1;
    Duration resume_timeout = 30s;
    bool json = false;
    bool dump = false;
    bool quiet = false;

    Flags all;
    CommandLine command_line(all, name_, description_);
    all.text("--connect", url, "URL", "udp://HOST:PORT[/ROOM], ws://... or wss://...");
    all.number("--bots", plan.bots, 1, 100'000, "Each has its own socket and replica");
    all.seconds("--seconds", plan.duration, 0, 1e7, "To play, counted from when all have joined and warmed up");
    all.seconds("--warm-up", plan.warm_up, 0, 3600, "Seconds to play before measuring");
    all.number("--seed", plan.seed, 0, std::numeric_limits<std::uint64_t>::max(),
               "For the play and the simulated link");
    all.number("--verify", plan.verify_percent, 0, 100, "Percent of bots that decode and check; bot 0 always does");
    all.number("--ramp", options.joins_per_second, 0.1, 1e6, "Joins a second");
    all.number("--rooms", rooms, 1, 100'000, "Spread the bots over this many rooms, ROOM-1 and so on");
    all.seconds("--check-seconds", options.check_timeout, 0.1, 3600, "How long the last commands and checks may take");
    all.seconds("--resume-seconds", resume_timeout, 0, 86400, "How long a bot tries to get its server back");
    command_line.adopt(flags);
    connect.add_to(all);
    all.section("Output");
    all.toggle("--json", json, "The report as one JSON object");
    all.toggle("--dump", dump, "With bot 0's final replica in it");
    all.toggle("--quiet", quiet, "No progress line");
    command_line.adopt_where_free(match.flags());
    command_line.footer =
        "Exits 0 only if every bot joined, every command was applied or refused, and every check matched.";
    if (!command_line.parse(std::span(argv, static_cast<std::size_t>(argc)).subspan(1))) return 0;

    const auto given = [&](const std::string& flag) {
      if (!flag.starts_with("--") || !CommandLine::values(all).contains(flag.substr(2)))
        throw std::logic_error("there is no flag " + flag + " to ask about");
      return command_line.given(flag.substr(2));
    };
    if (prepare) prepare(plan, given);
    if (const std::size_t limit = os::raise_open_file_limit(); limit < plan.bots + spare_descriptors) {
      throw std::runtime_error(fmt::format("{} bots need {} open files, and the limit is {}; raise it with ulimit -n",
                                           plan.bots, plan.bots + spare_descriptors, limit));
    }
    match.settle(plan.bots);
    connect.settle(match.has_tokens());
    connect.endpoint.link_seed = plan.seed;
    options.client = {.schema = &schema_, .token = connect.token, .resume_timeout = resume_timeout};
    Network network;
    options.endpoint = [rooms, shared = network.endpoint(url, connect.endpoint)](std::size_t bot) {
      Endpoint own = shared;
      if (rooms > 1) own.room = fmt::format("{}-{}", own.room.empty() ? "room" : own.room, (bot % rooms) + 1);
      return own;
    };
    options.adjust = [&](std::size_t bot, ClientOptions& own) { match.apply(bot, own); };
    if (match.only_lists()) {
      match.apply(0, options.client);
      fmt::print("{}", bots::list_rooms(network, options.endpoint(0), options.client, json));
      return 0;
    }
    if (dump)
      options.dump = [this](const Client& client, Replica::Entity entity) {
        return describe ? describe(entity) : describe_fields(client, entity);
      };

    bots::Report report = run_swarm(network, std::move(options), quiet);
    if (figures) report.figures = figures();
    print_report(name_, report, json);
    return report.failures.empty() ? 0 : 1;
  });
}

}  // namespace tickflock
