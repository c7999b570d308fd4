"""Rooms that are slow, stuck or failing, and resources that run out."""

import contextlib
import os
import signal
import socket
import time

from programs import Server, fetch, run, wait_for
from troubled import PROGRAM, TroubledCase, runs_out_of_files


class Rooms(TroubledCase):
    def test_rooms_that_share_helper_threads_keep_every_replica_right(self):
        with Server("--threads", 2, "--room-threads", 3) as server, contextlib.ExitStack() as playing:
            flags = ["--bots", 40, "--rooms", 2, "--movers", 2, "--seconds", 1]
            swarms = [playing.enter_context(server.bots(*flags, url=server.url(scheme))) for scheme in ("udp", "ws")]
            for bots in swarms:
                self.assertTrue(bots.report()["converged"], bots.log())

    def test_an_overload_slows_the_heavy_room_most_is_reported_and_passes(self):
        server = self.server("--threads", 1)
        self.player(server, "heavy")
        self.begin("heavy")
        self.wait_for_health(server, "overloaded")
        before = server.rooms()
        wait_for(lambda: server.rooms()["heavy"]["tick"] >= before["heavy"]["tick"] + 10, "ten slow ticks")
        ticks = {name: room["tick"] - before[name]["tick"] for name, room in server.rooms().items()}
        self.assertGreaterEqual(ticks["main"], 4 * ticks["heavy"])
        self.assertGreaterEqual(server.metrics()["tickflock_overloaded_rooms"], 1)
        self.assertEqual(server.admin("/livez"), (200, "ok\n"))
        server.wait_for_log(r"room heavy: overloaded, so it runs slow: its own tick takes \d{3}")

        self.end("heavy")
        self.wait_for_health(server, "ok")
        server.wait_for_log("room heavy: keeps its tick rate again")

    def test_a_room_that_is_slow_to_open_or_to_close_holds_up_no_tick_and_no_other_room(self):
        server = self.server("--threads", 1)
        self.begin("unborn")
        self.begin("lingering")
        self.assertTrue(server.play("--bots", 1, "--seconds", 0, url=server.url(room="lingering"))["converged"])
        with server.bots("--bots", 1, "--seconds", 0, url=server.url(room="unborn")) as waiting:
            wait_for(lambda: set(server.rooms()) == {"main", "unborn"}, "one room to go and one to come")
            self.assertTrue(server.play("--bots", 1, "--seconds", 0.2, url=server.url(room="other"))["converged"])
            self.assertEqual(server.rooms()["unborn"]["tick"], 0)
            self.end("unborn")
            self.end("lingering")
            self.assertTrue(waiting.report()["converged"])

    def test_a_stuck_room_fails_both_kinds_of_health_until_it_goes_on(self):
        server = self.server()
        self.player(server, "stuck")
        self.begin("stuck")
        for route in ("/livez", "/healthz"):
            self.wait_for_health(server, "a room's ticks have stopped", route)
        self.end("stuck")
        self.wait_for_health(server, "ok", "/livez")

    def test_an_openssl_error_that_a_game_leaves_behind_closes_no_connection(self):
        server = self.server("--threads", 1)
        report = server.play(
            "--bots", 4, "--seconds", 1, "--jitter", 40, "--latency", 40, url=server.url(room="careless")
        )
        self.assertEqual((report["converged"], report["reconnects"]), (True, 0))

    def test_a_new_flag_of_the_engines_gives_way_to_the_games(self):
        self.assertIn(
            'http-idle-seconds = "own"\n', run(PROGRAM, "--http-idle-seconds", "own", "--print-config").stdout
        )

    def test_a_world_that_is_too_large_for_floats_gets_a_warning(self):
        self.server("--world-size", 1_000_000, "--tick-rate", 240).wait_for_log("warning.*limit is --world-size 65536")


class Resources(TroubledCase):
    def test_connections_stop_short_of_the_open_files_while_health_and_saving_go_on(self):
        server = self.server("--data-dir", self.data, "--save-seconds", 0.1, prefix=["prlimit", "--nofile=128:128"])
        server.wait_for_log("the limit of open files allows only 56 WebSocket clients")
        flags = ["--bots", 56, "--movers", 0, "--seconds", 600]
        bots = self.enterContext(server.bots(*flags, url=server.url("ws")))
        bots.wait_for_log("playing")
        self.assertIn("its limit of open files", server.play("--bots", 1, url=server.url("ws"))["log"])

        for port in [server.port, server.admin_port] * 150:
            self.enterContext(socket.create_connection(("127.0.0.1", port)))
        saves = server.metrics()["tickflock_saves_total"]
        wait_for(lambda: server.metrics()["tickflock_saves_total"] > saves + 1, "two more saves")
        self.assertEqual(server.admin("/healthz")[0], 200)
        self.assertEqual(fetch(f"http://127.0.0.1:{server.port}/rooms")[0], 200)
        self.assertGreater(server.refusals("open_files"), 250)
        self.assertEqual(server.metrics()["tickflock_save_failures_total"], 0)
        self.assertEqual(bots.stop(signal.SIGINT), 0, bots.log())

    @runs_out_of_files
    def test_health_is_answered_when_the_game_has_used_up_the_open_files(self):
        server = self.server(prefix=["prlimit", "--nofile=128:128"])
        bots = self.player(server, "leaky")
        self.begin("leaky")
        wait_for(lambda: len(os.listdir(f"/proc/{server.process.pid}/fd")) == 128, "the files to run out")
        for _ in range(3):
            self.assertEqual(server.admin("/livez"), (200, "ok\n"))
        self.assertEqual(bots.stop(signal.SIGINT), 0)
        wait_for(lambda: len(os.listdir(f"/proc/{server.process.pid}/fd")) < 64, "the room to give them back")

    def test_a_full_server_is_alive_and_health_finds_its_port(self):
        env = {"TICKFLOCK_ADMIN_ADDRESS_FILE": str(self.folder / "admin"), "TICKFLOCK_ADMIN_TOKEN_ALWAYS": "1"}
        (self.folder / "token").write_text("a")
        server = self.server("--max-clients", 1, "--admin-token-file", self.folder / "token", env=env)
        self.enterContext(server.bots("--bots", 1, "--seconds", 600)).wait_for_log("playing")
        ready, live = (run(PROGRAM, "health", *flags, env={**os.environ, **env}) for flags in ([], ["--live"]))
        self.assertEqual((ready.returncode, live.returncode, live.stdout), (1, 0, "ok\n"))
        self.assertIn(f"admin port {server.admin_port}: full", ready.stderr)
        another = run(PROGRAM, "health", "--admin-port", self.server().admin_port, env={**os.environ, **env})
        self.assertEqual(another.stdout, "ok\n")

    def test_one_address_can_be_limited_in_rooms_and_players_and_gets_its_places_back(self):
        def failure(room, scheme="udp"):
            return "".join(server.play("--bots", 1, "--seconds", 0, url=server.url(scheme, room))["failures"])

        server = self.server("--max-rooms-per-address", 1, "--max-clients-per-address", 2)
        first = self.player(server, "first")
        self.assertIn("your address is at its limit of 1 rooms", failure("second", "ws"))
        self.player(server, "main")
        for room in ("first", "second"):
            self.assertIn("your address is at its limit of 2 players", failure(room))
        self.assertEqual((server.refusals("address_rooms"), server.refusals("address_clients")), (1, 2))
        first.stop(signal.SIGINT)
        wait_for(lambda: "first" not in server.rooms(), "the room to go")
        self.assertEqual(failure("second"), "")

    def test_one_address_can_be_limited_in_connections(self):
        def answers(source):
            address = ("127.0.0.1", server.port)
            with socket.create_connection(address, 30, (source, 0)) as client, contextlib.suppress(ConnectionError):
                client.sendall(b"GET /rooms HTTP/1.0\r\n\r\n")
                return b" 200 " in client.recv(100)
            return False

        server = self.server("--max-connections-per-address", 2)
        with socket.create_connection(("127.0.0.1", server.port)), socket.create_connection(("127.0.0.1", server.port)):
            self.assertEqual((answers("127.0.0.1"), answers("127.0.0.2")), (False, True))
        self.assertEqual(server.refusals("address_connections"), 1)
        wait_for(lambda: answers("127.0.0.1"), "its places to come back")

        # A browser's connections for the page stay open, and give way to its WebSocket.
        for _ in range(2):
            idle = self.enterContext(socket.create_connection(("127.0.0.1", server.port), 30, ("127.0.0.3", 0)))
            idle.sendall(b"GET /rooms HTTP/1.1\r\nHost: a\r\n\r\n")
            self.assertIn(b" 200 ", idle.recv(1000))
        wait_for(lambda: answers("127.0.0.3"), "an idle connection to give way")

    def test_an_idle_connection_outlasts_the_time_for_a_request_until_its_own(self):
        def ask(client):
            client.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            answer = b""
            while not answer.endswith(b"\nok\n"):
                answer += client.recv(1000) or self.fail(f"it was closed after {answer}")

        self.assertIn("http-idle-seconds = 75\n", run("tickflock-server", "--print-config").stdout)
        server = self.enterContext(Server("--handshake-seconds", 0.5, "--http-idle-seconds", 4))
        idle, slow = (self.enterContext(socket.create_connection(("127.0.0.1", server.admin_port), 30)) for _ in "ab")
        for client in (idle, slow):
            ask(client)
        time.sleep(0.3)
        slow.sendall(b"GET /hea")
        self.assertEqual(slow.recv(1), b"")
        ask(idle)
        self.assertEqual(idle.recv(1), b"")
        self.assertEqual(server.refusals("http_time"), 1)
