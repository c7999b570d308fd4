"""What the benchmarks of the real server share."""

import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from programs import BIN, Process, Server, wait_for  # noqa: E402

__all__ = ["BIN", "Process", "Server", "wait_for"]

CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE = ["taskset", "-c", str(CORES[0])]
CLIENT_CORE = ["taskset", "-c", str(CORES[-1])]


def peak_megabytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def watch(server, seconds, room="main"):
    """Measures the server for this long. `change` has how much each metric grew."""
    before, start = server.metrics(), time.monotonic()
    time.sleep(seconds)
    after, elapsed = server.metrics(), time.monotonic() - start
    change = {name: value - before.get(name, 0) for name, value in after.items()}
    ticks = change["tickflock_ticks_total"]
    times = sorted(server.json(f"/api/rooms/{room}")["tick_ms"][-int(ticks) :])
    return {
        "change": change,
        "seconds": elapsed,
        "ticks_per_second": ticks / elapsed,
        "cpu_ms": change["process_cpu_seconds_total"] * 1000 / ticks,
        "p99_ms": times[-(len(times) // 100) - 1],
        "megabytes": peak_megabytes(server),
    }


def play(server_flags, bot_flags, seconds, program=BIN / "tickflock-server"):
    """As watch(), with the server on one core and today's bots on another. `bots` has their report."""
    with Server(*server_flags, "--seed", 1, program=program, prefix=SERVER_CORE) as server:
        with server.bots(*bot_flags, "--seconds", seconds + 1, prefix=CLIENT_CORE) as bots:
            bots.wait_for_log("playing", 180)
            result = watch(server, seconds)
            result["bots"] = bots.report()
    for line in result["bots"]["failures"] + result["bots"]["warnings"]:
        print(line, file=sys.stderr)
    return result


def print_table(header, rows):
    for row in (header, ["---"] + ["--:"] * (len(header) - 1), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
