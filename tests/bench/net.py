"""./dev bench net: the real server and bots on loopback, beside the floor and, if given, a peer."""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

from chart import write_chart
from measure import BIN, CLIENT_CORE, SERVER_CORE, Process, play, print_table, wait_for

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "compat"))
import release  # noqa: E402

BAD_LINK = ["--latency", 50, "--jitter", 10, "--loss", 2]
SMALL_WORLD = ["--bots", 50, "--world-size", 368]  # the homes' square is a tenth of world's, with the same border

# For each run: the workload, the world's size, scattered movers, and more flags for the bots.
RUNS = {
    "crowd": ("crowd", 256, 0, []),
    "sparse": ("sparse", 256, 19_800, []),
    "world": ("world", 1024, 0, []),
    "city": ("city", 2048, 0, []),
    "city-4000": ("city", 2896, 0, ["--bots", 4000, "--world-size", 2896]),
    "sparse-unscattered": ("sparse", 256, 0, []),
    "crowd-bad-link": ("crowd", 256, 0, BAD_LINK),
    "crowd-10x-movers": ("crowd", 256, 0, ["--movers", 100, "--verify", 10]),
    "world-tenth": ("world", 368, 0, SMALL_WORLD),
}
WITH_FLOOR = ("crowd", "sparse", "world", "city")
WITH_RELEASE = WITH_FLOOR
WITH_PEER = ("crowd", "sparse", "world")


def run_ours(name, seconds, build=BIN):
    workload, size, scatter, flags = RUNS[name]
    server_flags = ["--world-size", size, "--scatter", scatter]
    return play(server_flags, ["--workload", workload, *flags], seconds, build / "tickflock-server")


def run_floor(ours, seconds):
    """With as many datagrams each way as the server had, of the same mean size."""
    clients = ours["bots"]["bots"]

    def traffic(way):
        packets = ours["change"][f"tickflock_{way}_packets_total"]
        return packets / clients / ours["seconds"], round(ours["change"][f"tickflock_{way}_bytes_total"] / packets)

    floor = BIN / "tickflock-bench-floor"
    with Process([*SERVER_CORE, floor, "serve", clients, *traffic("sent"), seconds]) as server:
        port = wait_for(server.output, "the floor's port").strip()
        with Process([*CLIENT_CORE, floor, "ack", clients, port, *traffic("received")]):
            if server.process.wait(seconds + 90) != 0:
                raise RuntimeError(server.log())
        return float(server.output().split()[1])


def run_peer(command, workload, seconds):
    arguments = [*shlex.split(command), "--workload", workload, "--seconds", str(seconds)]
    return json.loads(
        subprocess.run(arguments, stdout=subprocess.PIPE, check=True, timeout=600).stdout.splitlines()[-1]
    )


def report(results):
    def beside(result, other):
        return f"{other:.2f} ({result['cpu_ms'] / other:.2f} x)" if other else ""

    print_table(
        ["Run", "CPU ms a tick", "Floor (ours / it)", "Ticks/s", "p99 tick ms", "Peak MB"]
        + ["B an update", "kB/s a client", "Arrived", "Checks", "Bots' core"],
        [
            [name, f"{run['cpu_ms']:.2f}", beside(run, run.get("floor_ms")), f"{run['ticks_per_second']:.1f}"]
            + [f"{run['p99_ms']:.1f}", f"{run['megabytes']:.0f}", f"{run['bots']['bytes_per_update']:.2f}"]
            + [f"{run['bots']['bytes_per_client_per_second'] / 1000:.1f}", f"{run['bots']['updates_delivered']:.2%}"]
            + [f"{run['bots']['checks']} match" if run["bots"]["converged"] else "FAILED"]
            + [f"{run['bots']['bots_cpu_share']:.0%}"]
            for name, run in results.items()
        ],
    )
    released = [
        [name, f"{old['cpu_ms']:.2f}", f"{old['ticks_per_second']:.1f}", f"{old['p99_ms']:.1f}"]
        + [f"{old['bots']['bytes_per_update']:.2f}", f"{run['cpu_ms'] / old['cpu_ms']:.2f}"]
        + [
            f"{old['bots']['latency_ms'][rank]:.0f} and {run['bots']['latency_ms'][rank]:.0f}"
            for rank in ("p50", "p99")
        ]
        for name, run in results.items()
        if (old := run.get("release"))
    ]
    if released:
        header = ["Release", "CPU ms a tick", "Ticks/s", "p99 tick ms", "B an update", "Our CPU / its"]
        print_table(header + ["Median latency ms, its and ours", "p99 latency"], released)
    peers = [
        [name, f"{peer['cpuMsPerTick']:.2f}", f"{peer['tickRate']:.1f}", f"{peer['bytesPerEntityUpdate']:.1f}"]
        + [f"{run['cpu_ms'] / peer['cpuMsPerTick']:.3f}"]
        + [f"{run['bots']['bytes_per_update'] / peer['bytesPerEntityUpdate']:.2f}"]
        for name, run in results.items()
        if (peer := run.get("peer"))
    ]
    if peers:
        print_table(["Peer", "CPU ms a tick", "Ticks/s", "B an update", "Our CPU / its", "Our bytes / its"], peers)


def main():
    parser = argparse.ArgumentParser(prog="./dev bench net", description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"any of {', '.join(RUNS)}; all by default")
    parser.add_argument("--seconds", type=int, default=10, choices=range(1, 31), metavar="1..30")
    parser.add_argument("--peer", metavar="COMMAND", help="takes --workload and --seconds, and prints a JSON line")
    parser.add_argument("--release", action="store_true", help="run the released server too")
    parser.add_argument("--chart", metavar="FILE.svg", type=Path)
    arguments = parser.parse_args()
    if unknown := set(arguments.runs) - set(RUNS):
        parser.error(f"no run named {', '.join(sorted(unknown))}")

    if arguments.release:
        release.require()

    results = {}
    for name in arguments.runs or RUNS:
        print(f"running {name}", file=sys.stderr)
        result = results[name] = run_ours(name, arguments.seconds)
        if name in WITH_RELEASE and arguments.release:
            result["release"] = run_ours(name, arguments.seconds, release.BIN)
        if name in WITH_FLOOR:
            result["floor_ms"] = run_floor(result, arguments.seconds)
        if name in WITH_PEER and arguments.peer:
            result["peer"] = run_peer(arguments.peer, name, arguments.seconds)
    report(results)
    if arguments.chart:
        write_chart(arguments.chart, {name: run for name, run in results.items() if "floor_ms" in run})
    return 0 if all(run["bots"]["converged"] for run in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
