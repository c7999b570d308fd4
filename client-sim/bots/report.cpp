#include "client-sim/bots/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/cli/json.hpp"

namespace tickflock::bots {
namespace {

using cli::Json;

double ratio(auto part, auto whole) { return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole); }
double rounded(double value) { return std::round(value * 1000) / 1000; }
double per_client_second(std::uint64_t total, const Report& report) {
  return ratio(ratio(total, report.bots), report.seconds);
}

Json json_of(const Bots::Row& row) {
  Json object = Json::object();
  for (const auto& [name, value] : row) object[name] = std::visit([](const auto& held) { return Json(held); }, value);
  return object;
}

std::string rooms_text(const std::map<std::string, std::size_t>& rooms) {
  if (rooms.size() == 1) return rooms.begin()->first;
  const auto [fewest, most] = std::ranges::minmax_element(rooms, {}, [](const auto& room) { return room.second; });
  return fmt::format("{}, with {} to {} bots each", rooms.size(), fewest->second, most->second);
}

}  // namespace

std::optional<double> Durations::percentile_ms(double percent) const {
  std::uint64_t seen = 0;
  for (const auto& [tenths, count] : counts_) {
    seen += count;
    if (static_cast<double>(seen) * 100 >= percent * static_cast<double>(total_))
      return static_cast<double>(tenths) / 10;
  }
  return std::nullopt;
}

std::string to_json(const Report& report) {
  const auto percentile = [&](double percent) {
    const auto value = report.latency.percentile_ms(percent);
    return value ? Json(*value) : Json();
  };
  Json json{
      {"converged", report.failures.empty()},
      {"bots", report.bots},
      {"bots_joined", report.joined},
      {"bots_verifying", report.verifying},
      {"seconds", rounded(report.seconds)},
      {"join_seconds", rounded(report.join_seconds)},
      {"commands_sent", report.commands_sent},
      {"commands_applied", report.commands_applied},
      {"commands_refused", report.commands_refused},
      {"refusals", report.refusals},
      {"rooms", report.rooms},
      {"checks", report.checks},
      {"checks_differed", report.checks_differed},
      {"updates", report.updates},
      {"updates_delivered", report.updates_due == 0
                                ? Json()
                                : Json(std::round(ratio(report.updates_arrived, report.updates_due) * 1e4) / 1e4)},
      {"bytes_per_update", rounded(ratio(report.verifying_bytes, report.updates))},
      {"bytes_per_client_per_second", std::round(per_client_second(report.bytes, report))},
      {"packets_per_client_per_second", rounded(per_client_second(report.packets, report))},
      {"latency_ms",
       {{"p50", percentile(50)}, {"p90", percentile(90)}, {"p99", percentile(99)}, {"max", percentile(100)}}},
      {"reconnects", report.reconnects},
      {"commands_lost", report.commands_lost},
      {"bots_cpu_share", rounded(report.cpu_share)},
      {"failures", report.failures},
      {"warnings", report.warnings},
  };
  if (report.inputs_due != 0) json["inputs_missed_share"] = ratio(report.inputs_missed, report.inputs_due);
  json.update(json_of(report.figures));
  if (report.entities) {
    Json& entities = json["entities"] = Json::array();
    for (const Bots::Row& row : *report.entities) entities.push_back(json_of(row));
  }
  return cli::to_text(json) + "\n";
}

std::string to_text(const Report& report) {
  std::string text =
      report.failures.empty() ? "Converged: every replica that was checked matches the server.\n" : "FAILED\n";
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("  {:<11}{}\n", label, value);
  };
  line("Bots", fmt::format("{} of {} joined in {:.1f} s and played for {:.1f} s, with {} reconnects", report.joined,
                           report.bots, report.join_seconds, report.seconds, report.reconnects));
  if (!report.rooms.empty() && !report.rooms.contains("main")) line("Rooms", rooms_text(report.rooms));
  line("Commands", fmt::format("{} sent, {} applied, {} refused", report.commands_sent, report.commands_applied,
                               report.commands_refused));
  for (const auto& [reason, count] : report.refusals) line("", fmt::format("{} x {}", count, reason));
  if (report.inputs_due != 0)
    line("Inputs", fmt::format("{} due, {:.2f}% of them missed", report.inputs_due,
                               100 * ratio(report.inputs_missed, report.inputs_due)));
  line("Checks", fmt::format("{} by {} bots, {} differed", report.checks, report.verifying, report.checks_differed));
  line("Updates",
       fmt::format("{}, at {:.2f} bytes each", report.updates, ratio(report.verifying_bytes, report.updates)));
  if (report.updates_due != 0)
    line("", fmt::format("{:.2f}% of those in view arrived", 100 * ratio(report.updates_arrived, report.updates_due)));
  line("Bandwidth",
       fmt::format("{:.2f} kB/s for each client, in {:.1f} packets", per_client_second(report.bytes, report) / 1000,
                   per_client_second(report.packets, report)));
  if (report.latency.percentile_ms(50)) {
    const auto at = [&](double percent) { return report.latency.percentile_ms(percent).value_or(0); };
    line("Latency", fmt::format("p50 {} ms, p90 {} ms, p99 {} ms, max {} ms", at(50), at(90), at(99), at(100)));
  }
  if (!report.figures.empty()) line("Game", cli::to_text(json_of(report.figures)));
  for (const Bots::Row& row : report.entities.value_or(std::vector<Bots::Row>()))
    line("Entity", cli::to_text(json_of(row)));
  return text;
}

}  // namespace tickflock::bots
