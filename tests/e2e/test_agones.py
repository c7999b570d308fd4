import resource
import signal
import time
import unittest

from agones_mock import Sidecar
from programs import Server, wait_for
from troubled import TroubledCase, runs_out_of_files

SESSION_READY = "agones.dev/sdk-gs-session-ready"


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

    def test_an_allocated_server_that_nobody_joins_gives_itself_back(self):
        with Sidecar() as sidecar, Server("--agones-idle-seconds", 0.5, env=sidecar.env) as server:
            sidecar.start()
            server.wait_for_log("agones: Ready")
            sidecar.move_to("Allocated")
            self.assertEqual(server.process.wait(30), 0)
            self.assertEqual(len(sidecar.times("/shutdown")), 1)


class HighDensity(TroubledCase):
    """A server that is allocated again and again."""

    def start(self, *flags, **resources):
        self.sidecar = self.enterContext(Sidecar(**resources))
        self.sidecar.address = None
        self.sidecar.start()
        server = self.server(*flags, env=self.sidecar.env)
        server.wait_for_log("agones: Ready\n")
        return server

    def wait_for_count(self, count):
        """Until the server has looked at the counter twice more, and left it at that."""
        looks = len(self.sidecar.calls)
        wait_for(
            lambda: len(self.sidecar.calls) > looks + 3 and self.sidecar.counter["count"] == count, f"count {count}"
        )

    def test_another_allocation_keeps_it_for_the_new_player(self):
        server = self.start()
        self.sidecar.allocate()
        first = self.player(server, "main")
        self.sidecar.allocate()
        server.wait_for_log("agones: Allocated again")
        first.stop(signal.SIGINT)
        time.sleep(3)
        self.assertTrue(server.play("--bots", 1, "--seconds", 0)["converged"])
        self.assertEqual((server.process.wait(30), len(self.sidecar.times("/shutdown"))), (0, 1))

    def test_an_allocation_that_was_on_its_way_as_the_server_emptied_is_served(self):
        server = self.start(counter={"count": 0, "capacity": 8})
        self.sidecar.allocate(1)
        server.play("--bots", 1, "--seconds", 0.5)
        wait_for(lambda: self.sidecar.counter["capacity"] == 0, "it to offer no more")
        self.sidecar.allocate(2)
        wait_for(lambda: self.sidecar.counter["capacity"] == 8, "it to carry on")
        self.assertTrue(server.play("--bots", 1, "--seconds", 0)["converged"])
        time.sleep(1)
        self.assertEqual(self.sidecar.counter["capacity"], 8, "the rest of the party may still come")

    def test_reservations_last_until_they_are_used(self):
        server = self.start(counter={"count": 0, "capacity": 8})
        self.sidecar.allocate(2)
        first = self.player(server, "main")
        self.wait_for_count(2)
        self.sidecar.allocate(1)
        first.stop(signal.SIGINT)
        self.wait_for_count(2)
        with server.bots("--bots", 3, "--seconds", 600):
            self.wait_for_count(3)

    def test_reservations_expire(self):
        server = self.start("--agones-idle-seconds", 2, counter={"count": 0, "capacity": 8})
        self.sidecar.allocate(1)
        self.player(server, "main")
        self.sidecar.allocate(4)
        self.wait_for_count(1)

    def test_a_label_that_an_allocation_turned_off_is_on_again_only_while_there_is_room_for_one_more(self):
        server = self.start("--max-clients", 2)
        self.sidecar.allocate(**{SESSION_READY: "false"})
        wait_for(lambda: self.sidecar.labels[SESSION_READY] == "true", "the label")
        self.sidecar.allocate(**{SESSION_READY: "false"})
        server.wait_for_log("agones: Allocated again")
        time.sleep(1)
        self.assertEqual(self.sidecar.labels[SESSION_READY], "false")
        server.play("--bots", 1, "--seconds", 0)
        wait_for(lambda: self.sidecar.labels[SESSION_READY] == "true", "room beside the one who is still expected")

    def test_the_state_shutdown_and_its_sigterm_leave_the_grace_time_whole(self):
        server = self.start("--grace-seconds", 600)
        bots = self.player(server, "main")
        self.sidecar.move_to("Shutdown")
        server.wait_for_log("taking no new players")
        server.process.terminate()
        time.sleep(0.5)
        self.assertEqual((bots.stop(signal.SIGINT), server.process.wait(30)), (0, 0))

    @runs_out_of_files
    def test_a_time_without_open_files_does_not_end_it(self):
        server = self.start(counter={"count": 0, "capacity": 8})
        limit = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (4, limit[1]))
        self.sidecar.break_watches()
        time.sleep(1)
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, limit)
        self.player(server, "main")
        self.wait_for_count(1)

    def test_sigterm_withdraws_the_capacity_at_once_and_posts_shutdown_at_the_end(self):
        for grace in (600, 0):
            server = self.start("--grace-seconds", grace, counter={"count": 0, "capacity": 8}, players=[])
            self.sidecar.allocate(1)
            bots = self.player(server, "main")
            server.process.terminate()
            wait_for(lambda: (self.sidecar.counter["capacity"], self.sidecar.list_capacity) == (0, 0), "no capacity")
            if grace:
                self.assertEqual(self.sidecar.times("/shutdown"), [])
                bots.stop(signal.SIGINT)
            self.assertEqual(server.process.wait(30), 0)
            self.assertEqual((len(self.sidecar.times("/shutdown")), self.sidecar.capacity_at_shutdown), (1, 0))

    def test_health_is_posted_while_main_is_paused_and_not_while_a_room_is_stuck(self):
        def wait_for_a_post():
            posts = len(self.sidecar.times("/health"))
            wait_for(lambda: len(self.sidecar.times("/health")) > posts, "a health post")

        server = self.start()
        self.player(server, "stuck")
        server.json("/api/rooms/main/pause", method="POST")
        self.wait_for_health(server, "a room's ticks have stopped")
        wait_for_a_post()

        self.begin("stuck")
        self.wait_for_health(server, "a room's ticks have stopped", "/livez")
        time.sleep(0.5)
        posts = len(self.sidecar.times("/health"))
        time.sleep(2.5)
        self.assertEqual(len(self.sidecar.times("/health")), posts)
        self.end("stuck")
        wait_for_a_post()
