"""./dev bench churn [MINUTES]: the server's memory while clients and rooms come and go."""

import sys
import time

from measure import Server, print_table

minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 10
rows, waves, failed = [], 0, 0
with Server("--world-size", 256, "--scatter", 200, "--resume-seconds", 2) as server:
    start = time.monotonic()
    while len(rows) < 10:
        # Each wave has bots that leave, in new rooms and over each transport in turn, and bots that just vanish.
        scheme = ("udp", "ws", "wss")[waves % 3]
        with server.bots("--bots", 10, "--seconds", 60):
            flags = ["--bots", 20, "--rooms", 4, "--seconds", 2, "--seed", waves]
            failed += not server.play(*flags, url=server.url(scheme, f"wave{waves}"))["converged"]
        waves += 1
        if (elapsed := (time.monotonic() - start) / 60) >= minutes * (len(rows) + 1) / 10:
            rows.append(
                [f"{elapsed:.1f}", 30 * waves, f"{server.metrics()['process_resident_memory_bytes'] / 2**20:.1f}"]
            )
print_table(["Minutes", "Clients so far", "Resident MB"], rows)
print(f"{waves - failed} of {waves} waves converged.")
sys.exit(1 if failed else 0)
