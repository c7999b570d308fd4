"""./dev bench saving: what saving and recording cost a tick, what a kill loses, and how fast a replay runs."""

import random
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from measure import BIN, Server, print_table, watch

SECONDS, KILLS = 15, 20
LARGE = ["--world-size", 1024, "--scatter", 100_000]
WORLD = ["--workload", "world", "--bots", 100]
ROOMS = ["--bots", 2000, "--rooms", 200, "--verify", 10]


def cost(name, server_flags, bot_flags, room="main"):
    with Server(*server_flags) as server, server.bots(*bot_flags, "--warm-up", 3, "--seconds", SECONDS + 1) as bots:
        bots.wait_for_log("playing", 120)
        run = watch(server, SECONDS, room)
        slowest = max(server.json(f"/api/rooms/{room}")["tick_ms"][-SECONDS * 30 :])
        if not bots.report()["converged"]:
            raise SystemExit(f"{name}: {bots.log()}")
    counts = [run["change"][f"tickflock_{each}_total"] for each in ("tick_overruns", "saves", "saves_late")]
    share = run["change"]["process_cpu_seconds_total"] / run["seconds"]
    return [name, f"{share:.0%}", f"{run['p99_ms']:.1f}", f"{slowest:.1f}", *(f"{count:.0f}" for count in counts)]


def seconds_lost(data):
    chance, lost, last_seen = random.Random(1), [], None
    for _ in range(KILLS + 1):
        with Server(*LARGE, "--data-dir", data) as server:
            if last_seen is not None:
                lost.append((last_seen - int(server.wait_for_log(r"restored at tick (\d+)")[1])) / 30)
            time.sleep(chance.uniform(1, 2))
            last_seen = server.json("/api/rooms")[0]["tick"] + 1  # one more may finish before the signal
            server.stop(signal.SIGKILL)
    return sorted(lost)


with tempfile.TemporaryDirectory(dir=BIN.parent) as name:
    folder = Path(name)
    rows = [
        cost("100,000 entities", LARGE, WORLD),
        cost("saved", [*LARGE, "--data-dir", folder / "large"], WORLD),
        cost("recorded", [*LARGE, "--record", folder / "recording"], WORLD),
        cost("200 rooms", [], ROOMS, "room-1"),
        cost("saved", ["--data-dir", folder / "rooms"], ROOMS, "room-1"),
    ]
    print_table(["Run", "Of one core", "p99 tick ms", "Slowest tick ms", "Late ticks", "Saves", "Late saves"], rows)

    replay = subprocess.run([BIN / "tickflock-server", "replay", folder / "recording"], capture_output=True, check=True)
    played, took = map(float, re.search(rb"([\d.]+) s of play took ([\d.]+) s", replay.stdout).groups())
    print(f"The large room's save is {(folder / 'large/main.save').stat().st_size / 1e6:.1f} MB.")
    print(f"Its recording is {(folder / 'recording').stat().st_size / 1e6:.1f} MB: {played} s, replayed in {took} s.")
    lost = seconds_lost(folder / "large")
    print(f"{KILLS} kills lost {lost[KILLS // 2]:.2f} s of it in the median, and at most {lost[-1]:.2f} s.")
