"""./dev bench saving [PART...]: what saving and recording cost, and what kills lose. The parts are at the end."""

import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import BIN, Server, print_table, wait_for, watch

from crashes import crash_bank  # isort: skip  (measure puts it on the path)

SECONDS, KILLS, POWER_LOSSES, PAIRS = 15, 200, 50, 5
LARGE = ["--world-size", 1024, "--scatter", 100_000]
WORLD = ["--workload", "world", "--bots", 100]
ROOMS = ["--bots", 2000, "--rooms", 200, "--verify", 10]
FLUSH = ["--confirm-after", "flush"]


def folder_bytes(folder):
    total = 0
    for file in folder.glob("*.save*"):
        try:
            total += file.stat().st_size
        except FileNotFoundError:
            pass
    return total


def written_bytes(server):
    """As the kernel counts them: whole pages, each again after every flush."""
    return int(re.search(r"^write_bytes: (\d+)", Path(f"/proc/{server.process.pid}/io").read_text(), re.M)[1])


def play(server_flags, bot_flags, room="main", seconds=SECONDS):
    with Server(*server_flags) as server, server.bots(*bot_flags, "--warm-up", 3, "--seconds", seconds + 1) as bots:
        bots.wait_for_log("playing", 120)
        before = written_bytes(server)
        run = watch(server, seconds, room)
        run["written"] = (written_bytes(server) - before) / run["seconds"]
        run["slowest_ms"] = max(server.json(f"/api/rooms/{room}")["tick_ms"][-seconds * 30 :])
        run["bots"] = bots.report()
        if not run["bots"]["converged"]:
            raise SystemExit(bots.log())
    run["share"] = run["change"]["process_cpu_seconds_total"] / run["seconds"]
    return run


def row(name, run):
    latency = run["bots"]["latency_ms"]
    return [
        name,
        f"{run['share']:.1%}",
        f"{run['p99_ms']:.1f}",
        f"{run['slowest_ms']:.1f}",
        *(f"{run['change'][f'tickflock_{each}_total']:.0f}" for each in ("tick_overruns", "saves_late")),
        f"{latency['p50']:.1f} / {latency['p99']:.1f}",
        f"{run['written'] / 1000:.0f}",
    ]


def print_runs(rows):
    header = ["Run", "Of one core", "p99 tick ms", "Slowest ms", "Late ticks", "Alarms", "Latency ms", "Disk kB/s"]
    print_table(header, rows)


def large(folder):
    print_runs(
        [
            row("100,000 entities", play(LARGE, WORLD)),
            row("saved", play([*LARGE, "--data-dir", folder / "large"], WORLD)),
            row("flushed", play([*LARGE, "--data-dir", folder / "flushed", *FLUSH], WORLD)),
            row("every tick a state", play([*LARGE, "--data-dir", folder / "states", "--save-seconds", 0], WORLD)),
            row("recorded", play([*LARGE, "--record", folder / "recording"], WORLD)),
        ]
    )
    replay = subprocess.run([BIN / "tickflock-server", "replay", folder / "recording"], capture_output=True, check=True)
    played, took = map(float, re.search(rb"([\d.]+) s of play took ([\d.]+) s", replay.stdout).groups())
    print(f"The recording is {(folder / 'recording').stat().st_size / 1e6:.1f} MB: {played} s, replayed in {took} s.")


def rooms(folder):
    """In turns, since the difference is near the noise."""
    flags = {"200 rooms": [], "saved": [], "flushed": FLUSH}
    runs = {name: [] for name in flags}
    for pair in range(PAIRS):
        for name in list(flags)[: 3 if pair == 0 else 2]:
            data = ["--data-dir", folder / f"rooms-{name}-{pair}"] if name != "200 rooms" else []
            runs[name].append(play([*data, *flags[name]], ROOMS, "room-1"))
    print_runs([row(name, sorted(own, key=lambda run: run["share"])[len(own) // 2]) for name, own in runs.items()])
    ratios = [saved["cpu_ms"] / plain["cpu_ms"] - 1 for plain, saved in zip(runs["200 rooms"], runs["saved"])]
    print(f"Saving adds {statistics.median(ratios):.1%} to a tick's CPU:", ", ".join(f"{each:.1%}" for each in ratios))


def lasting(name, data, server_flags, bot_flags, seconds):
    """It ends with a kill, and a start from what that leaves.

    It measures while the bots warm up, because later they ask for checksums, and each of those reads the whole world.
    """
    flags = [*server_flags, "--data-dir", data]
    with Server(*flags) as server, server.bots(*bot_flags, "--warm-up", 2 * (seconds + 60)):
        bots = bot_flags[bot_flags.index("--bots") + 1]
        wait_for(lambda: server.metrics()["tickflock_clients"] == bots, "the bots")
        time.sleep(8)
        before, pages, start, most, slowest = server.metrics(), written_bytes(server), time.monotonic(), 0, 0
        for _ in range(seconds // 10):
            for _ in range(1000):
                most = max(most, folder_bytes(data))
                time.sleep(0.01)
            slowest = max(slowest, *server.json("/api/rooms/main")["tick_ms"][-310:])
        elapsed, pages = time.monotonic() - start, written_bytes(server) - pages
        change = {key: value - before.get(key, 0) for key, value in server.metrics().items()}
        server.stop(signal.SIGKILL)
    start = time.monotonic()
    with Server(*flags) as server:
        restored = time.monotonic() - start
        server.wait_for_log("restored at tick")
        if "differs" in server.log():
            raise SystemExit(server.log())
    world = folder_bytes(data)
    return [
        name,
        f"{world / 1e6:.1f}",
        f"{change['tickflock_commands_total'] / elapsed:.0f}",
        f"{change['tickflock_saved_bytes_total'] / elapsed / 1000:.1f}",
        f"{pages / elapsed / 1000:.1f}",
        f"{most / world:.2f}",
        f"{slowest:.1f}",
        *(f"{change[f'tickflock_{each}_total']:.0f}" for each in ("tick_overruns", "saves_late")),
        f"{restored:.2f}",
    ]


def sizes(folder):
    wide = ["--world-size", 4096, "--max-movers", 1000]
    huge = [*wide, "--scatter", 1_000_000, "--max-entities", 2_000_000]
    bots = ["--workload", "world", "--verify", 0]
    busy, crowded = [*bots, "--bots", 320], [*bots, "--bots", 100, "--movers", 1000, "--world-size", 4096]
    runs = [
        ("100,000", LARGE, [*bots, "--bots", 100, "--movers", 0], 20),
        ("100,000, and 6,400 moving", LARGE, busy, 60),
        ("100,000 moving", wide, crowded, 20),
        ("1,000,000, and 6,400 moving", huge, [*busy, "--world-size", 4096], 140),
        ("1,000,000, and 100,000 moving", huge, crowded, 30),
    ]
    print_table(
        ["Room", "World MB", "Commands/s", "Written kB/s", "Disk kB/s", "Largest folder"]
        + ["Slowest tick ms", "Late ticks", "Alarms", "Restored in s"],
        [lasting(name, folder / f"size-{number}", *run) for number, (name, *run) in enumerate(runs)],
    )


def kills(folder):
    for name, count, flags, power in (("kills", KILLS, [], False), ("losses of power", POWER_LOSSES, FLUSH, True)):
        (folder / name).mkdir()
        report = crash_bank(folder / name, count, "--ballast", 2000, *flags, customers=100, rooms=5, power=power)
        log = "".join(report["logs"])
        if report["problem"] or "differs" in log:
            raise SystemExit(f"{report['problem']}\n{report['logs'][-2]}\n{report['logs'][-1]}")
        print(
            f"{count} {name} lost and doubled nothing, of {report['joins']} joins, {report['payments']} commands and "
            f"{report['charges']} jobs. Clients resumed {report['resumes']} times, and "
            f"{log.count('never finished')} saves had a torn end.",
            flush=True,
        )


PARTS = {"large": large, "rooms": rooms, "sizes": sizes, "kills": kills}

with tempfile.TemporaryDirectory(dir=BIN.parent) as temporary:
    for part in sys.argv[1:] or PARTS:
        PARTS[part](Path(temporary))
