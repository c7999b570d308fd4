#include "server/host/admin/metrics.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <limits>

namespace tickflock::admin {
namespace {

using prometheus::MetricType;

class Families {
 public:
  prometheus::MetricFamily& add(std::string name, std::string help, MetricType type) {
    return families_.emplace_back(prometheus::MetricFamily{std::move(name), std::move(help), type, {}});
  }

  void counter(std::string name, std::string help, auto value) {
    add(std::move(name), std::move(help), MetricType::Counter).metric.emplace_back().counter.value =
        static_cast<double>(value);
  }

  void gauge(std::string name, std::string help, auto value) {
    add(std::move(name), std::move(help), MetricType::Gauge).metric.emplace_back().gauge.value =
        static_cast<double>(value);
  }

  /// To the family added last.
  void labelled_counter(const std::string& label, std::string_view text, auto value) {
    prometheus::ClientMetric& metric = families_.back().metric.emplace_back();
    metric.label = {{label, std::string(text)}};
    metric.counter.value = static_cast<double>(value);
  }

  void histogram(std::string name, std::string help, const auto& source) {
    auto& histogram = add(std::move(name), std::move(help), MetricType::Histogram).metric.emplace_back().histogram;
    histogram.sample_sum = source.sum;
    for (std::size_t at = 0; at < source.counts.size(); ++at) {
      histogram.sample_count += source.counts[at];
      histogram.bucket.push_back({histogram.sample_count, at < source.bounds.size()
                                                              ? source.bounds[at]
                                                              : std::numeric_limits<double>::infinity()});
    }
  }

  [[nodiscard]] std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

void add_process(Families& out) {
  timespec cpu{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
  out.counter("process_cpu_seconds_total", "User and system CPU time.",
              static_cast<double>(cpu.tv_sec) + (static_cast<double>(cpu.tv_nsec) / 1e9));
  std::ifstream memory("/proc/self/statm");
  std::int64_t pages = 0;
  if (memory >> pages >> pages)
    out.gauge("process_resident_memory_bytes", "Resident memory.", pages * sysconf(_SC_PAGESIZE));
}

}  // namespace

std::string metrics_text(const host::Rooms& rooms, const host::Counters& counters) {
  const host::Totals totals = rooms.totals();
  const std::vector<host::RoomStatus> statuses = rooms.statuses();
  const auto sum = [&](std::size_t host::RoomStatus::* member) {
    std::size_t total = 0;
    for (const host::RoomStatus& room : statuses) total += room.*member;
    return total;
  };

  Families out;
  out.counter("tickflock_ticks_total", "Ticks run, in all rooms.", totals.ticks);
  out.histogram("tickflock_tick_duration_seconds", "Time to receive, simulate and send one tick.", totals.tick_seconds);
  out.counter("tickflock_tick_overruns_total", "Ticks that took longer than their period.", totals.overruns);
  out.counter("tickflock_ticks_skipped_total", "Ticks given up after a stall.", totals.skipped);
  out.add("tickflock_system_seconds_total", "Time in each system's execute and cleanup.", MetricType::Counter);
  for (const auto& [system, seconds] : totals.system_seconds) out.labelled_counter("system", system, seconds);

  out.gauge("tickflock_rooms", "Open rooms.", statuses.size());
  out.gauge("tickflock_overloaded_rooms", "Rooms that keep skipping over a tenth of their ticks.",
            std::ranges::count_if(statuses, &host::RoomStatus::overloaded));
  out.counter("tickflock_room_failures_total", "Rooms closed by an exception.", totals.failures);
  out.gauge("tickflock_clients", "Connected clients.", sum(&host::RoomStatus::clients));
  out.gauge("tickflock_sessions", "Connected clients and those that may still resume.",
            sum(&host::RoomStatus::sessions));
  out.gauge("tickflock_entities", "Entities in Game contexts.", sum(&host::RoomStatus::entities));
  out.counter("tickflock_commands_total", "Commands applied or refused.", totals.commands);
  out.counter("tickflock_inputs_total", "Inputs due: one in each tick from each client that sends them.",
              totals.inputs.due);
  out.counter("tickflock_inputs_missed_total", "Those that had not come when their tick ran.", totals.inputs.missed);
  out.histogram("tickflock_input_buffer_ticks",
                "How long each client's inputs wait for their tick, sampled once a second.", totals.input_buffer_ticks);

  out.counter("tickflock_sent_bytes_total", "Bytes sent, above DTLS or WebSocket.", totals.traffic.bytes_sent);
  out.counter("tickflock_sent_packets_total", "Packets sent.", totals.traffic.packets_sent);
  out.counter("tickflock_received_bytes_total", "Bytes received, above DTLS or WebSocket.",
              totals.traffic.bytes_received);
  out.counter("tickflock_received_packets_total", "Packets received.", totals.traffic.packets_received);
  out.counter("tickflock_throttled_ticks_total", "Times that a client's budget held back part of a tick.",
              totals.traffic.throttled_ticks);
  out.histogram("tickflock_client_round_trip_seconds", "Each client's round trip, sampled once a second.",
                totals.round_trip_seconds);
  out.histogram("tickflock_client_loss_ratio",
                "The share of each client's packets that is lost, sampled once a second.", totals.loss);

  out.counter("tickflock_saves_total", "States of a room that were written.", counters.saves.load());
  out.counter("tickflock_saved_bytes_total", "Bytes written to saves, with compaction.", counters.saved_bytes.load());
  out.gauge("tickflock_saves_behind", "Rooms whose save the disk does not keep up with.", counters.saves_behind.load());
  out.counter("tickflock_saves_late_total", "Times that a room's save fell behind.", counters.late_saves.load());
  out.counter("tickflock_rerun_failures_total", "Rooms that lost their last ticks, which differed when run again.",
              counters.rerun_failures.load());
  out.counter("tickflock_save_failures_total", "Saves that could not be written.", counters.save_failures.load());
  out.gauge("tickflock_storage_errors", "Rooms whose last save failed, and one more while the data folder is wrong.",
            counters.storage_errors.load());
  out.gauge("tickflock_disk_stall_seconds", "How long the disk has not answered; 0 while that is under 2 s.",
            counters.disk_stall_seconds.load());
  out.counter("tickflock_recording_failures_total", "1 once the recording has had to stop.",
              counters.recording_failures.load());

  out.gauge("tickflock_running_matches", "Rooms whose game says that a match is running.",
            std::ranges::count_if(statuses, [](const host::RoomStatus& room) { return room.running_match != 0; }));
  out.gauge("tickflock_jobs_under_way", "Jobs that wait or run.", counters.jobs_under_way.load());
  out.add("tickflock_jobs_total", "Jobs that have ended.", MetricType::Counter);
  for (std::size_t at = 0; at < host::job_outcome_names.size(); ++at)
    out.labelled_counter("outcome", host::job_outcome_names.at(at), counters.jobs_ended.at(at).load());

  out.add("tickflock_refusals_total", "What was turned away, slowed or dropped.", MetricType::Counter);
  for (std::size_t at = 0; at < host::refusal_names.size(); ++at)
    out.labelled_counter("reason", host::refusal_names.at(at), counters.refusals.at(at).load());
  add_process(out);
  return out.text();
}

}  // namespace tickflock::admin
