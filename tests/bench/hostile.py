"""./dev bench hostile: the crowd workload, first in peace and then under attack, on one server."""

import sys

from measure import BIN, CLIENT_CORE, SERVER_CORE, Process, Server, print_table, watch

SECONDS = 12

with Server("--world-size", 256, prefix=SERVER_CORE) as server:
    with server.bots("--workload", "crowd", "--seconds", 2 * SECONDS + 2, prefix=CLIENT_CORE) as bots:
        bots.wait_for_log("playing", 60)
        runs = {"quiet": watch(server, SECONDS)}
        with Process([*CLIENT_CORE, BIN / "tickflock-bench-attacker", server.port, SECONDS]) as attacker:
            runs["attacked"] = watch(server, SECONDS)
            attacked = attacker.process.wait(30) == 0
            print(attacker.output() or attacker.log())
        report = bots.report()

print_table(
    ["Run", "CPU ms a tick", "p99 tick ms", "Ticks/s", "Peak MB"],
    [
        [
            name,
            f"{run['cpu_ms']:.2f}",
            f"{run['p99_ms']:.2f}",
            f"{run['ticks_per_second']:.1f}",
            f"{run['megabytes']:.0f}",
        ]
        for name, run in runs.items()
    ],
)
print(f"p99 under attack is {runs['attacked']['p99_ms'] / runs['quiet']['p99_ms']:.2f} x the quiet run's.")
print(
    f"Converged: {report['converged']}; {report['updates_delivered']:.2%} of updates; {report['reconnects']} resumes."
)
for name, count in runs["attacked"]["change"].items():
    if "refusals" in name and count:
        print(f"{count:10.0f} {name}")
sys.exit(0 if report["converged"] and attacked else 1)
