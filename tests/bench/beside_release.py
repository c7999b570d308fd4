"""./dev bench release and ./dev bench decode: today's build beside the released commit's, in one run."""

import argparse
import collections
import contextlib
import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import BIN, CLIENT_CORE, SERVER_CORE, Server, print_table, watch

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "compat"))
import release  # noqa: E402

# For each: the server's flags, the bots' flags, and the room to watch.
# Two of each must fit one core, or the result would show how the kernel shares it out.
# So only some bots keep a replica, and the large worlds tick slowly.
WORK = {
    "crowd": (["--world-size", 256], ["--workload", "crowd", "--verify", 25], "main"),
    "sparse": (["--world-size", 256, "--scatter", 19_800], ["--workload", "sparse", "--verify", 25], "main"),
    "world": (["--world-size", 1024, "--tick-rate", 15], ["--workload", "world", "--verify", 25], "main"),
    "city": (["--world-size", 2048, "--tick-rate", 6], ["--workload", "city"], "main"),
    "rooms": ([], ["--bots", 400, "--rooms", 40, "--verify", 10, "--warm-up", 3], "room-1"),
}
# Two programs that fill a core get half of it each, whatever they need, so their ratio would always be 1.
FULL_CORE = 0.9

Cost = collections.namedtuple("Cost", "tick_ms core_share")


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(builds, name, seconds):
    """For each build, the server's Cost and the bots'.

    The builds run at once, with their servers on one core and their bots on another, so that both meet the same noise.
    Each plays with its own bots, in its own protocol.
    """
    server_flags, bot_flags, room = WORK[name]
    with contextlib.ExitStack() as running:
        games = {}
        for build in builds:
            server = Server(*server_flags, "--seed", 1, program=build / "tickflock-server", prefix=SERVER_CORE)
            running.enter_context(server)
            bots = server.bots(*bot_flags, "--seconds", 600, program=build / "tickflock-bots", prefix=CLIENT_CORE)
            games[build] = server, running.enter_context(bots)
        for _, bots in games.values():
            bots.wait_for_log("playing", 300)

        def watch_game(server, bots):
            before = cpu_seconds(bots.process)
            run = watch(server, seconds, room)
            bots_ms = (cpu_seconds(bots.process) - before) * 1000 / run["change"]["tickflock_ticks_total"]
            return [Cost(ms, ms * run["ticks_per_second"] / 1000) for ms in (run["cpu_ms"], bots_ms)]

        with ThreadPoolExecutor(len(games)) as pool:
            return dict(zip(games, pool.map(lambda game: watch_game(*game), games.values())))


def cells(pairs):
    """The release's time and today's ratio, from each round's pair of Costs."""
    if statistics.median(old.core_share + new.core_share for old, new in pairs) > FULL_CORE:
        return ["core full", ""]
    ratios = sorted(new.tick_ms / old.tick_ms for old, new in pairs)
    return [
        f"{statistics.median(old.tick_ms for old, _ in pairs):.3g}",
        f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})",
    ]


def compare(names, rounds, seconds):
    rows = []
    for name in names:
        servers, swarms = [], []
        for number in range(rounds):  # they take turns at starting first
            runs = measure([release.BIN, BIN] if number % 2 == 0 else [BIN, release.BIN], name, seconds)
            server_pair, swarm_pair = zip(runs[release.BIN], runs[BIN])
            servers.append(server_pair)
            swarms.append(swarm_pair)
        rows.append([name, *cells(servers), *cells(swarms)])
    print_table(["Work", "Released server, ms", "Today's ratio", "Released bots, ms", "Today's ratio"], rows)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("what", choices=["release", "decode"])
parser.add_argument("names", nargs="*", help="which work; or for decode, how many movers")
parser.add_argument("--rounds", type=int, default=10)
parser.add_argument("--seconds", type=float, default=5)
arguments = parser.parse_args()
release.require()
if arguments.what == "decode":
    library = release.PREFIX / "share/tickflock/tickflock.mjs"
    sys.exit(subprocess.call(["node", release.ROOT / "client-sim/web/bench/decode.mjs", library, *arguments.names]))
compare(arguments.names or WORK, arguments.rounds, arguments.seconds)
