"""The arena over real sockets."""

import tempfile
import unittest
from pathlib import Path

from programs import Server, run, wait_for


def clients_with_inputs(server):
    clients = server.json("/api/rooms/main/clients")["clients"]
    return sum(client.get("inputs", {}).get("due", 0) > 0 for client in clients)


class Arena(unittest.TestCase):
    def test_a_duel_is_reported_counted_and_replayed(self):
        recording = Path(self.enterContext(tempfile.TemporaryDirectory()), "duel.recording")
        with Server("--record", recording, "--tick-rate", 60, "--send-rate", 20, program="arena-server") as server:
            with server.bots("--duel", "--seconds", 8, "--latency", 40, "--loss", 5, program="arena-bots") as bots:
                wait_for(lambda: clients_with_inputs(server) == 2, "the inspector to show both bots' inputs")
                report = bots.report()
            metrics = server.metrics()
        self.assertEqual((report["converged"], report["bots"]), (True, 2), report)
        # How good the shares are is for ./dev bench feel and the arena's own tests, which run on virtual time.
        self.assertGreater(report["hit_share"], 0)
        self.assertLess(max(report["inputs_missed_share"], report["frozen_frame_share"]), 1)
        self.assertLess(metrics["tickflock_inputs_missed_total"], metrics["tickflock_inputs_total"])
        self.assertGreater(metrics["tickflock_input_buffer_ticks_count"], 0)
        self.assertIn("checksums match", run("arena-server", "replay", recording).stdout)

    def test_a_duel_is_for_two(self):
        result = run("arena-bots", "--connect", "udp://127.0.0.1:1", "--duel", "--bots", 3)
        self.assertEqual(result.returncode, 2)
        self.assertIn("--bots: a duel is between 2", result.stderr)
