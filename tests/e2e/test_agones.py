import signal
import time
import unittest

from agones_mock import Sidecar
from programs import Server, wait_for


class Agones(unittest.TestCase):
    def test_the_whole_life_of_an_allocated_server(self):
        with Sidecar({"count": 0, "capacity": 2}, ["reserved"]) as sidecar, Server(env=sidecar.env) as server:
            server.wait_for_log("waiting for the sidecar")
            sidecar.start()
            server.wait_for_log("agones: Ready, at 192.0.2.1:7123")

            # Emptying does not end a server that is not allocated, nor one that was allocated since.
            self.assertTrue(server.play("--bots", 1, "--seconds", 0.3)["converged"])
            sidecar.break_watches()
            sidecar.move_to("Allocated")
            server.wait_for_log("agones: Allocated")
            time.sleep(1)
            self.assertEqual(sidecar.times("/shutdown"), [])

            with server.bots("--bots", 3, "--seconds", 60) as bots:
                wait_for(lambda: sorted(sidecar.players) == ["main/2", "main/3", "main/4", "reserved"], "the list")
                wait_for(lambda: sidecar.counter["count"] == 2, "the counter, up to its capacity")
                self.assertEqual(sidecar.times("/shutdown"), [])
                bots.stop(signal.SIGINT)
            self.assertEqual(server.process.wait(30), 0)
            self.assertEqual((len(sidecar.times("/ready")), len(sidecar.times("/shutdown"))), (1, 1))
            self.assertEqual((sidecar.players, sidecar.counter["count"]), (["reserved"], 0))

    def test_health_is_posted_only_while_ticks_advance(self):
        with Sidecar() as sidecar, Server(env=sidecar.env) as server:
            sidecar.start()
            wait_for(lambda: len(sidecar.times("/health")) >= 2, "two health posts")
            server.json("/api/rooms/main/pause", method="POST")
            wait_for(lambda: server.admin("/healthz")[0] == 503, "the stop to be noticed")
            time.sleep(0.5)
            posts = len(sidecar.times("/health"))
            time.sleep(2.5)
            self.assertEqual(len(sidecar.times("/health")), posts)
            server.json("/api/rooms/main/resume", method="POST")
            wait_for(lambda: len(sidecar.times("/health")) > posts, "health again")

    def test_an_allocated_server_that_nobody_joins_gives_itself_back(self):
        with Sidecar() as sidecar, Server("--agones-idle-seconds", 0.5, env=sidecar.env) as server:
            sidecar.start()
            server.wait_for_log("agones: Ready")
            sidecar.move_to("Allocated")
            self.assertEqual(server.process.wait(30), 0)
            self.assertEqual(len(sidecar.times("/shutdown")), 1)
