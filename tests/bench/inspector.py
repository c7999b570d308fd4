"""./dev bench inspector [cost] [seek]: what the inspector costs a room, and how long a seek takes."""

import contextlib
import random
import statistics
import sys
import threading
import time
from typing import Any

from measure import BIN, Server, peak_megabytes, print_table, wait_for, watch

ROOM = "/api/rooms/main"
SECONDS, ROUNDS, SEEKS, RECORDED_SECONDS = 8, 3, 40, 600
RECORDINGS = BIN.parent / "recordings"
# The bots of these play for longer than they are measured, and so never ask for the checksums that read a whole world.
WORLD = ["--workload", "world", "--bots", 100, "--verify", 0]
ALL_MOVING = [*WORLD, "--movers", 1000]
Flags = list[object]


def ask_as_the_page(server: Server, half_side: int, stop: threading.Event, surveys: list[float]) -> None:
    """With a player chosen and the whole world on the map, which is the most that the page asks for."""
    edges = f"min_x=-{half_side}&min_y=-{half_side}&max_x={half_side}&max_y={half_side}"
    next_refresh = 0.0
    while not stop.is_set():
        if time.monotonic() >= next_refresh:
            for path in ("", "/costs?player=1", "/clients?sort=trouble&limit=50", "/entities/1?player=1"):
                server.admin(ROOM + path)
            next_refresh = time.monotonic() + 0.5
        surveys.append(server.json(f"{ROOM}/map?{edges}&player=1")["survey_ms"])
        stop.wait(min(max(0.06, surveys[-1] * 40 / 1000), 1))


def cost_row(name: str, side: int, scatter: int, bots: Flags) -> list[object]:
    closed, opened, surveys = [], [], list[float]()
    with Server("--world-size", side, "--scatter", scatter, "--max-entities", 2_000_000) as server:
        with server.bots(*bots, "--world-size", side, "--warm-up", 600):
            wait_for(lambda: server.metrics()["tickflock_clients"] >= 100, "the bots")
            for _ in range(ROUNDS):
                time.sleep(6)  # the room is profiled for 5 s after the last request
                closed.append(watch(server, SECONDS))
                stop = threading.Event()
                page = threading.Thread(target=ask_as_the_page, args=(server, side // 2, stop, surveys))
                page.start()
                opened.append(watch(server, SECONDS))
                stop.set()
                page.join()

    def median(runs: list[dict[str, Any]], key: str) -> str:
        return f"{statistics.median(run[key] for run in runs):.1f}"

    late = sum(run["change"]["tickflock_tick_overruns_total"] for run in opened)
    figures = (f"{median(closed, key)} / {median(opened, key)}" for key in ("cpu_ms", "p99_ms"))
    return [name, *figures, f"{statistics.median(surveys):.1f}", f"{late:.0f}"]


def cost() -> None:
    rows = [
        cost_row("500 clients, 10,000 moving", 1024, 0, ["--workload", "world", "--verify", 0]),
        cost_row("100,000, of which 2,000 move", 1024, 98_000, WORLD),
        cost_row("1,000,000, of which 2,000 move", 4096, 998_000, WORLD),
    ]
    print_table(["Room", "CPU ms a tick, closed / open", "p99 tick ms", "One survey, ms", "Late ticks, open"], rows)


CASES: dict[str, tuple[str, Flags, Flags]] = {
    "The arena, 10 bots": ("arena", [], ["--bots", 10]),
    "10,000 moving": ("tickflock", ["--world-size", 1024], [*WORLD, "--movers", 100]),
    "100,000, of which 2,000 move": ("tickflock", ["--world-size", 1024, "--scatter", 98_000], WORLD),
    "100,000 moving": ("tickflock", ["--world-size", 1024, "--max-movers", 1000], ALL_MOVING),
}


def record() -> None:
    """All at once, in real time. They are kept for the next run."""
    RECORDINGS.mkdir(exist_ok=True)
    with contextlib.ExitStack() as programs:
        servers = {}
        for number, (game, server_flags, bot_flags) in enumerate(CASES.values()):
            if (RECORDINGS / str(number)).exists():
                continue
            flags = [*server_flags, "--record", RECORDINGS / f"{number}.unfinished"]
            server = servers[number] = programs.enter_context(Server(*flags, program=f"{game}-server"))
            programs.enter_context(server.bots(*bot_flags, "--warm-up", 3 * RECORDED_SECONDS, program=f"{game}-bots"))
        for server in servers.values():
            while server.rooms()["main"]["tick"] < RECORDED_SECONDS * 30:
                time.sleep(1)
            server.stop()
    for number in servers:
        (RECORDINGS / f"{number}.unfinished").rename(RECORDINGS / str(number))


def seek_row(number: int, name: str, game: str) -> list[object]:
    file, start = RECORDINGS / str(number), time.monotonic()
    with Server(program=f"{game}-server", command=("replay", file, "--serve")) as server:
        server.wait_for_log("it matches its recording", 600)
        checked = time.monotonic() - start
        server.json(f"{ROOM}/pause", method="POST")
        last = server.json(ROOM)["recording"]["last_tick"]
        times = []
        with server.bots("--bots", 1, "--warm-up", 600, program=f"{game}-bots"):
            for tick in [last, 0, last - 1, *random.Random(1).sample(range(last), SEEKS - 3)]:
                start = time.monotonic()
                server.json(f"{ROOM}/seek?tick={tick}", method="POST")
                room = wait_for(lambda: (now := server.json(ROOM))["recording"]["seeking"] is None and now, "the seek")
                times.append(time.monotonic() - start)
                if room["tick"] != tick or room["recording"]["seeks_slowly"]:
                    raise SystemExit(server.log())
        figures = [f"{checked:.1f}", f"{statistics.median(times):.2f}", f"{max(times):.2f}"]
        return [name, f"{file.stat().st_size / 1e6:.1f}", *figures, f"{peak_megabytes(server):.0f}"]


def seek() -> None:
    record()
    rows = [seek_row(number, name, game) for number, (name, (game, _, _)) in enumerate(CASES.items())]
    print_table(["Ten minutes of", "File, MB", "Checked in, s", "Median seek, s", "Slowest, s", "Peak MB"], rows)
    if any(float(str(row[4])) >= 1 for row in rows):
        raise SystemExit("a seek took a second or more")


PARTS = {"cost": cost, "record": record, "seek": seek}
if __name__ == "__main__":
    for part in sys.argv[1:] or ["cost", "seek"]:
        PARTS[part]()
