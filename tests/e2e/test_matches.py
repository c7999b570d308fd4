"""Matchmaking, the operator's routes and stopping, on real sockets and threads."""

import json
import signal
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

from certificates import SECRET, mint
from programs import Server, fetch, run, wait_for

BOTS = "tickflock-club-bots"


def club(*flags):
    return Server(*flags, program="tickflock-club-server")


def guests(server, count, *flags, **options):
    return server.bots("--bots", count, "--seconds", 60, *flags, program=BOTS, **options)


def clients(server):
    return sum(room["clients"] for room in server.rooms().values())


def post(server, path):
    status, body = server.admin(f"/api/{path}", method="POST")
    return status, json.loads(body)


class Matches(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.secret = self.folder / "secret"
        self.secret.write_text(SECRET)

    def test_a_burst_of_parties_fills_rooms_exactly_over_both_transports(self):
        with club("--threads", 2) as server:
            for scheme in ("udp", "ws"):
                flags = ("--match", "seats=6", "--match", f"map={scheme}", "--party-size", 3, "--ramp", 100_000)
                report = server.play("--bots", 60, "--seconds", 0, *flags, program=BOTS, url=server.url(scheme))
                self.assertEqual((report["failures"], Counter(report["rooms"].values())), ([], {6: 10}))

    def test_lists_have_public_rooms_only_and_need_a_token_where_joining_does(self):
        tokens = self.folder / "tokens"
        tokens.write_text("\ufeff" + "".join(mint({"sub": name, "exp": time.time() + 600}) + "\r\n" for name in "abc"))
        with club("--join-secret-file", self.secret) as server:
            signed_in = ("--tokens-file", tokens, "--fingerprint", server.fingerprint)
            with guests(server, 3, *signed_in, "--match", "mode=ranked"), guests(
                server, 1, *signed_in, "--matchmaking", "create-private"
            ):
                wait_for(lambda: clients(server) == 4, "all to join")
                for scheme in ("udp", "wss"):
                    with guests(server, 1, *signed_in, "--matchmaking", "list", url=server.url(scheme)) as asker:
                        (room,) = asker.report()
                    self.assertEqual((room["players"], room["capacity"], room["options"]["mode"]), (3, 4, "Ranked"))
            refused = run(BOTS, "--connect", server.url(), "--matchmaking", "list")
            self.assertIn("needs a join token", refused.stderr)

    def test_a_game_without_options_says_so_and_can_still_match(self):
        with Server("--max-room-players", 2) as server:
            self.assertIn("movers has no room options, so it has no mode", server.play("--match", "mode=duel")["log"])
            report = server.play("--bots", 4, "--seconds", 0, "--matchmaking", "join-or-create")
            self.assertEqual(list(report["rooms"].values()), [2, 2])
        self.assertIn("--match duel: must be KEY=VALUE", run("tickflock-bots", "--match", "duel").stderr)

    def test_the_operator_opens_lists_announces_kicks_and_closes(self):
        with club() as server:
            self.assertEqual(post(server, "rooms/cup/open?options.mode=ranked&access=private")[0], 200)
            room = wait_for(lambda: "access" in server.rooms()["cup"] and server.rooms()["cup"], "the room")
            self.assertEqual((room["access"], room["options"]["mode"], room["seats_taken"]), ("private", "Ranked", 0))
            self.assertNotIn("cup", fetch(f"http://127.0.0.1:{server.port}/rooms")[1])
            with guests(server, 1, url=server.url(room="cup")) as first:
                wait_for(lambda: post(server, "announce?text=back+in+5%1B") and "announced" in first.log(), "the words")
                self.assertIn(r"announced: back in 5\x1b", first.log())
                with guests(server, 1, "--spectator", url=server.url("ws", "cup")) as second:
                    wait_for(lambda: clients(server) == 2, "the spectator")
                    self.assertTrue(server.json("/api/rooms/cup/clients")["clients"][1]["spectator"])
                    self.assertEqual(post(server, "rooms/cup/kick?player=1&reason=be+nice"), (200, {"kicked": [1]}))
                    self.assertIn("be nice", first.report()["failures"][0])
                    self.assertEqual(post(server, "rooms/cup/close?reason=rain")[0], 200)
                    self.assertIn("rain", second.report()["failures"][0])
            wait_for(lambda: "cup" not in server.rooms(), "it to close")

            mistakes = {
                "rooms/main/open": 409,
                "rooms/a%20b/open": 400,
                "rooms/x/open?options.seats=many": 400,
                "rooms/x/open?mode=ranked": 400,
                "rooms/x/open?access=hidden": 400,
                "rooms/main/kick": 400,
                "rooms/main/kick?player=9": 404,
                "rooms/x/close": 404,
                "announce": 400,
                "announce?text=%FF": 400,
            }
            self.assertEqual({path: post(server, path)[0] for path in mistakes}, mistakes)
            self.assertEqual(server.admin("/api/rooms/main/close")[0], 405)
            self.assertEqual(
                server.admin("/api/announce?text=a", method="POST", headers={"Origin": "http://other"})[0], 403
            )

    def test_the_operators_room_outlasts_a_restart_and_a_closed_one_does_not(self):
        data = self.folder / "data"
        with club("--data-dir", data) as server:
            for name in ("kept", "shut"):
                post(server, f"rooms/{name}/open?options.map={name}")
                wait_for((data / f"{name}.save").exists, "its save")
            post(server, "rooms/shut/close")
            wait_for(lambda: not (data / "shut.save").exists(), "its save to go")
        with club("--data-dir", data) as server:
            wait_for(lambda: "options" in server.rooms()["kept"], "it to open")
            self.assertEqual(
                {name: room["options"]["map"] for name, room in server.rooms().items()}, {"kept": "kept", "main": ""}
            )

    def test_stopping_waits_for_a_running_match_and_no_longer(self):
        with club("--match-grace-seconds", 600) as server, guests(
            server, 1, "--match", "match_ticks=1000000"
        ) as player:
            wait_for(lambda: server.metrics()["tickflock_running_matches"] == 1 and clients(server), "the match")
            with guests(server, 1):
                wait_for(lambda: clients(server) == 2, "someone who is in no match")
                server.process.send_signal(signal.SIGTERM)
                server.wait_for_log("for 1 matches to end")
                self.assertIn("the server is stopping", server.play("--match", "map=late", program=BOTS)["log"])
                self.assertEqual((server.process.poll(), player.process.poll()), (None, None))
                post(server, f"rooms/{max(server.rooms())}/close")
                self.assertEqual(server.process.wait(30), 0)

    def test_a_player_is_still_sent_on_while_the_server_waits_to_stop(self):
        with club("--grace-seconds", 600) as server:
            post(server, "rooms/hall/open?options.match_ticks=30&options.next=den")
            wait_for(lambda: post(server, "rooms/hall/pause")[0] == 200, "the room")
            # With nobody else, the server has no client at all while this one is between the rooms.
            with guests(server, 1, "--latency", 100, url=server.url(room="hall")):
                wait_for(lambda: clients(server) == 1, "the player")
                server.process.send_signal(signal.SIGTERM)
                server.wait_for_log("taking no new players")
                post(server, "rooms/hall/resume")
                server.wait_for_log("room den: player 1 joined")
                self.assertEqual(server.stop(), 0)

    def test_a_match_that_ends_by_itself_lets_the_server_stop_though_another_follows(self):
        with club("--match-grace-seconds", 600) as server, guests(server, 1, "--match", "match_ticks=60"):
            wait_for(lambda: clients(server), "the player")
            self.assertEqual(server.stop(), 0)
