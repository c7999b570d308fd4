"""./dev bench matches: crowds that ask for a match at once, and ticks beside a backend that hangs."""

import sys
from collections import Counter

from measure import CLIENT_CORE, SERVER_CORE, Server, peak_megabytes, print_table, watch

from http_mock import Backend  # measure has put its folder on the path

SERVER, BOTS = "tickflock-club-server", "tickflock-club-bots"
# A join is a handshake, and one that waits too long for its turn is begun again.
ROOMY = ["--max-clients", 20_000, "--max-rooms", 2000, "--max-pending-handshakes", 20_000, "--tick-rate", 5]


def burst(bots: int, seats: int, party: int) -> list[object]:
    with Server(*ROOMY, program=SERVER, prefix=SERVER_CORE) as server:
        flags = [
            "--bots",
            bots,
            "--ramp",
            1_000_000,
            "--match",
            f"seats={seats}",
            "--party-size",
            party,
            "--seconds",
            0,
        ]
        report = server.play(*flags, program=BOTS, prefix=CLIENT_CORE)
        rooms = Counter(report["rooms"].values())
        filled = f"{rooms[seats]} of {seats}" if rooms == {seats: bots // seats} else f"FAILED: {dict(rooms)}"
        return [f"{bots} in parties of {party}", filled, report["join_seconds"], f"{peak_megabytes(server):.0f}"]


def beside_backend(name: str, query: str) -> list[object]:
    """With a query, each bot starts a job as it joins, and no job is ever answered."""
    with Backend(lambda _: None) as backend, Server("--backend", backend.url, program=SERVER) as server:
        server.json("/api/rooms/club/open?options.seats=200", method="POST")
        flags = ["--bots", 200, "--ramp", 20, "--seconds", 5, "--join-option", f"query={query}"]
        with server.bots(*flags, url=server.url(room="club"), program=BOTS):
            run = watch(server, 12, "club")
    change = run["change"]
    jobs = sum(count for metric, count in change.items() if metric.startswith("tickflock_jobs_total"))
    return [name, f"{jobs:.0f}", f"{run['p99_ms']:.2f}", f"{change['tickflock_tick_overruns_total']:.0f}"]


bursts = [burst(1000, 8, 1), burst(1000, 8, 4), burst(10_000, 8, 1)]
print_table(["Bots that ask at once", "Rooms", "Seconds until all play", "Peak MB"], bursts)
ticks = [beside_backend("No jobs", ""), beside_backend("The backend hangs", "slow")]
print_table(["200 bots join", "Jobs that failed or timed out", "p99 tick ms", "Late ticks"], ticks)
sys.exit(1 if "FAILED" in str(bursts) else 0)
