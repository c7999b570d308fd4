"""The server and the bots, as a user runs them."""

import signal
import socket
import tempfile
import unittest
from pathlib import Path

from programs import Server, run, wait_for


class Play(unittest.TestCase):
    def assert_converged(self, report):
        self.assertEqual((report["status"], report["converged"]), (0, True), report["log"])
        self.assertEqual(report["commands_applied"] + report["commands_refused"], report["commands_sent"])
        self.assertGreater(report["checks"], 0)

    def test_a_hundred_bots_converge_on_a_clean_link_and_on_a_bad_one(self):
        with Server() as server:
            for link in ([], ["--loss", 20, "--latency", 100, "--jitter", 30]):
                report = server.play("--bots", 100, "--movers", 10, "--seconds", 3, *link)
                self.assert_converged(report)
                self.assertGreater(report["updates"], 100_000)
                self.assertGreaterEqual(report["checks"], 100)

    def test_a_send_rate_sets_the_packets_and_every_tick_still_counts_as_an_update(self):
        with Server("--tick-rate", 60, "--send-rate", 20) as server:
            report = server.play("--bots", 10, "--warm-up", 2, "--seconds", 1)
            ticks, packets = (server.metrics()[f"tickflock_{name}_total"] for name in ("ticks", "sent_packets"))
        self.assert_converged(report)
        self.assertLess(packets, 10 * ticks / 3 + 100)
        self.assertAlmostEqual(report["updates_delivered"], 1, delta=0.05)

    def test_every_transport_and_every_way_of_moving_datagrams_converges(self):
        for io, scheme in (
            ("segments", "udp"),
            ("batches", "udp"),
            ("plain", "udp"),
            ("plain", "ws"),
            ("plain", "wss"),
        ):
            with self.subTest(io=io, scheme=scheme), Server("--udp-io", io, "--scatter", 3000) as server:
                report = server.play("--bots", 4, "--seconds", 0.5, "--dump", url=server.url(scheme))
                self.assert_converged(report)
                self.assertEqual(len(report["entities"]), 3040)

    def test_a_script_plays_exactly_and_refusals_are_reported(self):
        script = (
            "\ufeff# two players\r\n0\t0 RIGHT 1 1\r\n\r\n0 1 right -5 nan\r\n0.2 0 left 3 1\r\n0.2 0 right 99 0\r\n"
        )
        with tempfile.TemporaryDirectory() as folder, Server() as server:
            Path(folder, "s.txt").write_bytes(script.encode())
            report = server.play("--script", Path(folder, "s.txt"), "--dump")
        self.assert_converged(report)
        self.assertEqual((report["bots"], report["commands_applied"], report["commands_refused"]), (2, 3, 1))
        moved, late = report["entities"]
        self.assertEqual((moved["sprite"], moved["direction"], moved["y"]), ("Sprite2", 0, 1))
        self.assertAlmostEqual(moved["x"], 1 + 13 * 4 / 30, delta=1 / 128)
        self.assertEqual((late["sprite"], late["x"], late["owner"]), ("Sprite", 32, moved["owner"]))

    def test_health_follows_the_ticks_and_a_signal_tells_the_players(self):
        for how in (signal.SIGINT, signal.SIGTERM):
            with Server() as server, server.bots("--bots", 2, "--seconds", 60) as bots:
                wait_for(lambda: server.metrics()["tickflock_clients"] == 2, "the bots")
                self.assertEqual(server.admin("/healthz"), (200, "ok\n"))
                self.assertEqual(server.stop(how), 0)
                self.assertFalse(bots.report()["converged"])
                self.assertIn("the server is stopping", bots.log())


class Mistakes(unittest.TestCase):
    def assert_one_line(self, result, status, *words):
        self.assertEqual((result.returncode, result.stdout, result.stderr.count("\n")), (status, "", 1), result.stderr)
        for word in words:
            self.assertIn(word, result.stderr)

    def test_a_bad_flag(self):
        self.assert_one_line(run("tickflock-server", "--tick-rate", 0), 2, "--tick-rate 0: must be from 1 to 240")
        self.assert_one_line(run("tickflock-server", "--send-rate", 31), 2, "must be at most --tick-rate 30")
        self.assert_one_line(run("tickflock-server", "--tickrate", 5), 2, "did you mean --tick-rate?")
        self.assert_one_line(run("tickflock-server", "--world-size", "nan"), 2, "must be a number")
        self.assert_one_line(run("tickflock-server", "--control", "all"), 2, "own, shared")
        self.assert_one_line(run("tickflock-server", "--bind", "nowhere"), 2, "IP address")
        self.assert_one_line(run("tickflock-server", "--port"), 2, "--port")
        self.assert_one_line(run("tickflock-bots", "--loss", 101), 2, "from 0 to 100")
        self.assert_one_line(run("tickflock-bots", "--connect", "tcp://127.0.0.1"), 2, "udp://")
        self.assert_one_line(run("tickflock-bots", "--script", "/no/such"), 2, "/no/such", "No such file")

    def test_a_port_in_use(self):
        with Server() as first:
            result = run("tickflock-server", "--bind", "127.0.0.1", "--port", first.port, "--admin-port", 0)
            self.assert_one_line(result, 1, str(first.port), "in use")
            result = run("tickflock-server", "--bind", "127.0.0.1", "--port", 0, "--admin-port", first.admin_port)
            self.assert_one_line(result, 1, "--admin-port", "in use")

    def test_an_unreachable_server(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            for scheme in ("udp", "ws"):
                url = f"{scheme}://127.0.0.1:{unused.getsockname()[1]}"
                self.assert_one_line(run("tickflock-bots", "--connect", url), 1, f"cannot reach {url}")

    def test_a_workload_against_the_wrong_world(self):
        with Server() as server:
            self.assertIn("--world-size 256", server.play("--workload", "crowd")["log"])

    def test_too_few_open_files(self):
        with Server() as server, server.bots("--bots", 200, prefix=["prlimit", "--nofile=64:64"]) as bots:
            self.assertEqual(bots.process.wait(30), 1)
            self.assertIn("ulimit -n", bots.log())

    def test_help_gives_the_defaults(self):
        result = run("tickflock-server", "--help")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stdout, r"--tick-rate N +Ticks a second \[30\]")
