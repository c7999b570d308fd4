"""./dev bench rooms: 200 rooms of 10 bots with 10 movers each."""

import sys

from measure import CLIENT_CORE, SERVER_CORE, Server, print_table, watch

ROOMS, SECONDS = 200, 10

with Server(prefix=SERVER_CORE) as server:
    flags = ["--bots", 10 * ROOMS, "--rooms", ROOMS, "--verify", 10, "--warm-up", 3, "--seconds", SECONDS + 1]
    with server.bots(*flags, prefix=CLIENT_CORE) as bots:
        bots.wait_for_log("playing", 120)
        run = watch(server, SECONDS, "room-1")
        report = bots.report()

change = run["change"]
row = [f"{run['ticks_per_second'] / (ROOMS + 1):.1f}", f"{change['process_cpu_seconds_total'] / run['seconds']:.0%}"]
row += [f"{run['cpu_ms']:.3f}", f"{change['tickflock_ticks_skipped_total']:.0f}", f"{run['megabytes']:.0f}"]
row += [report["latency_ms"]["p99"], f"{report['checks']} match" if report["converged"] else "FAILED"]
print_table(["Ticks/s a room", "Of one core", "CPU ms a tick", "Skipped", "Peak MB", "p99 latency ms", "Checks"], [row])
sys.exit(0 if report["converged"] else 1)
