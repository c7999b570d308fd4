"""The release's clients on today's server, and today's clients on the release's."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

import release
from programs import BIN, Server, fetch, run, wait_for

WON = r"^Ada won round 1\n(.*\n)*you left\n$"


class Pairing:
    """`servers` and `clients` are folders of programs, and `library` is the clients' tickflock.mjs."""

    def server(self, *flags, program="tickflock-server"):
        return self.enterContext(Server(*flags, program=self.servers / program))

    def assert_bots_converge(self, server, url, *flags):
        report = server.play("--bots", 8, "--seconds", 1, *flags, url=url, program=self.clients / "tickflock-bots")
        self.assertEqual((report["status"], report["converged"]), (0, True), report["log"])
        self.assertGreaterEqual(report["checks"], 8)
        self.assertGreater(report["updates"], 0)

    def assert_library_plays(self, *arguments, movers):
        command = ["node", Path(__file__).with_name("play.mjs"), self.library, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertEqual(result.stdout, f"played among {movers} movers\n", result.stderr)

    def test_bots_over_every_transport_and_a_bad_link(self):
        server = self.server("--scatter", 2000, "--world-size", 256)
        for scheme in ("udp", "ws", "wss"):
            with self.subTest(scheme):
                self.assert_bots_converge(server, server.url(scheme, "den"))
        for scheme in ("udp", "ws"):
            with self.subTest(scheme, link="bad"):
                self.assert_bots_converge(server, server.url(scheme), "--loss", 10, "--latency", 50, "--jitter", 20)

    def test_the_cpp_client(self):
        server = self.server("--world-size", 1, "--goal", 1, program="pickups-server")
        for scheme in ("udp", "ws"):
            with self.subTest(scheme):
                self.assertRegex(run(self.clients / "pickups-client", server.url(scheme, scheme * 2)).stdout, WON)

    def test_the_browser_library(self):
        self.assert_library_plays(self.server("--scatter", 500).url("ws", "den"), movers=501)

    def test_tokens(self):
        secret = Path(self.enterContext(tempfile.TemporaryDirectory()), "secret")
        secret.write_text("a secret that only this one test ever uses\n")
        token = run(self.clients / "tickflock-server", "token", "--join-secret-file", secret, "--player", "ada").stdout
        server = self.server("--join-secret-file", secret)
        self.assert_bots_converge(server, server.url(), "--token", token.strip(), "--fingerprint", server.fingerprint)
        self.assert_library_plays(server.url("ws"), token.strip(), movers=1)
        refused = server.play("--bots", 1, url=server.url("ws"), program=self.clients / "tickflock-bots")
        self.assertIn("needs a join token", refused["log"])


class ReleasedClients(Pairing, unittest.TestCase):
    servers, clients, library = BIN, release.BIN, release.PREFIX / "share/tickflock/tickflock.mjs"

    def test_an_announcement_passes_them_by_and_they_are_told_why_they_are_sent_away(self):
        server = self.server()
        for room, action in (("one", "kick?player=1&"), ("two", "close?")):
            flags = ("--bots", 1, "--seconds", 60)
            with server.bots(*flags, url=server.url("udp", room), program=self.clients / "tickflock-bots") as bots:
                wait_for(lambda: server.rooms().get(room, {}).get("entities"), "the bot's movers")
                self.assertEqual(server.json("/api/announce?text=hello", method="POST")["told"], 0)
                server.json(f"/api/rooms/{room}/{action}reason=enough", method="POST")
                self.assertIn("enough", str(bots.report()["failures"]))


class ReleasedServer(Pairing, unittest.TestCase):
    servers, clients, library = release.BIN, BIN, BIN.parent / "client-sim/web/pages/tickflock.mjs"

    def test_a_client_that_wants_matchmaking_says_that_the_server_has_none(self):
        self.assertIn(
            "matchmaking", str(self.server().play("--bots", 1, "--matchmaking", "create-private")["failures"])
        )


class Scripts(unittest.TestCase):
    """What operators' scripts and dashboards are written against."""

    def test_every_released_setting_is_still_taken_with_its_default(self):
        released = run(release.BIN / "tickflock-server", "--print-config").stdout.splitlines()
        self.assertGreater(len(released), 30)
        self.assertEqual(set(released) - set(run("tickflock-server", "--print-config").stdout.splitlines()), set())

    def test_every_released_metric_and_key_is_still_there(self):
        def names(programs):
            with Server("--scatter", 1, program=programs / "tickflock-server") as server:
                report = server.play("--bots", 1, "--seconds", 0.2, program=programs / "tickflock-bots")
                found = {"metrics": server.metrics(), "bots": report, "rooms": server.json("/api/rooms")[0]}
                found["lobby"] = json.loads(fetch(f"http://127.0.0.1:{server.port}/rooms")[1])
                for route in ("", "/clients", "/entities"):
                    found[f"main{route}"] = server.json(f"/api/rooms/main{route}")
            return {(where, name) for where, keys in found.items() for name in keys}

        released = names(release.BIN)
        self.assertGreater(len(released), 100)
        self.assertEqual(released - names(BIN), set())
