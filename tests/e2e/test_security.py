"""Tokens, certificates, the admin port's guards, limits and resuming, with the real programs."""

import base64
import contextlib
import json
import random
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from certificates import SECRET, certify, mint
from namespaces import Hosts
from programs import Server, fetch, run, wait_for


class WithFiles(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.secret = self.folder / "secret"
        self.secret.write_bytes(b"\xef\xbb\xbf" + SECRET.encode() + b"\r\n")

    def join(self, server, *flags, **options):
        """Why one bot failed, or nothing."""
        return "".join(server.play("--bots", 1, "--seconds", 0, *flags, **options)["failures"])


class Access(WithFiles):
    def test_only_a_good_token_joins_and_no_secret_is_logged(self):
        later = int(time.time()) + 600
        own = run(
            "tickflock-server", "token", "--join-secret-file", self.secret, "--player", "ada\nforged"
        ).stdout.strip()
        head, _, signature = own.split(".")
        claims = base64.urlsafe_b64encode(json.dumps({"sub": "eve", "exp": later}).encode()).decode().rstrip("=")
        with Server("--join-secret-file", self.secret, "--log-level", "debug") as server:
            for token, room, reason in (
                (own, "any", ""),
                (mint({"sub": "bo", "exp": later, "room": "red"}), "", ""),
                (mint({"sub": "bo", "exp": later, "room": "red"}), "blue", "for another room"),
                ("", "", "needs a join token"),
                (mint({"sub": "bo", "exp": 1}), "", "expired"),
                (mint({"sub": "bo"}), "", "no expiry"),
                (mint({"exp": later}), "", "must name its player"),
                (mint({"sub": "bo", "exp": later}, "HS512"), "", "HS256"),
                (mint({"sub": "bo", "exp": later}, "none", ""), "", "HS256"),
                (mint({"sub": "bo", "exp": later}, secret="x" * 32), "", "signature is wrong"),
                (f"{head}.{claims}.{signature}", "", "signature is wrong"),
            ):
                failure = self.join(
                    server, "--token", token, "--fingerprint", server.fingerprint, url=server.url(room=room)
                )
                self.assertTrue(reason in failure if reason else not failure, (reason, failure))
            self.assertEqual(json.loads(fetch(f"http://127.0.0.1:{server.port}/rooms")[1])["rooms"], [])
            server.stop()
            self.assertIn("room red: player 1 (bo) joined", server.log())
            for hidden in (SECRET, signature, "\nforged"):
                self.assertNotIn(hidden, server.log())

    def test_a_token_goes_only_to_a_verified_server_unless_told_otherwise(self):
        token = ["--token", mint({"sub": "bo", "exp": time.time() + 600})]
        with Server("--join-secret-file", self.secret) as server:
            for scheme in ("udp", "ws", "wss"):
                self.assertIn("was sent no token", self.join(server, *token, url=server.url(scheme)))
                self.assertEqual(self.join(server, *token, "--insecure", url=server.url(scheme)), "")
            for scheme in ("udp", "wss"):
                self.assertIn(
                    "not the one given", self.join(server, *token, "--fingerprint", "ab" * 32, url=server.url(scheme))
                )
            self.assertEqual(server.refusals("denied"), 0)

    def test_a_certificate_is_verified_by_authority_and_name(self):
        (authority, wrong_key), (stranger, _) = certify(self.folder, "authority"), certify(self.folder, "stranger")
        signed = ["-CA", "authority.pem", "-CAkey", "authority.key", "-addext", "subjectAltName=DNS:localhost"]
        cert, key = certify(self.folder, "server", *signed)
        self.assertIn(
            "the key is not the certificate's", run("tickflock-server", "--cert", cert, "--key", wrong_key).stderr
        )
        with Server("--cert", cert, "--key", key) as server:
            for scheme in ("udp", "wss"):
                named = server.url(scheme, host="localhost")
                self.assertEqual(self.join(server, "--ca", authority, "--token", "any", url=named), "")
                self.assertIn("not verified", self.join(server, "--ca", stranger, url=named))
                self.assertIn("mismatch", self.join(server, "--ca", authority, url=server.url(scheme)))
            request = b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
            client = [
                "openssl",
                "s_client",
                "-quiet",
                "-verify_return_error",
                "-CAfile",
                authority,
                f"127.0.0.1:{server.port}",
            ]
            self.assertIn(b"<canvas", subprocess.run(client, input=request, capture_output=True, timeout=30).stdout)
            with socket.create_connection(("127.0.0.1", server.port)) as plain:
                plain.sendall(request)
                self.assertIn(b"Location: https://localhost/", plain.recv(1000))


class AdminPort(WithFiles):
    def test_other_origins_and_rebound_names_are_refused(self):
        with Server() as server:
            own = f"127.0.0.1:{server.admin_port}"
            for headers, status in (
                ({"Origin": f"http://{own}"}, 200),
                ({"Origin": "http://evil.example"}, 403),
                ({"Origin": f"http://127.0.0.1:{server.port}"}, 403),
                ({"Origin": "null"}, 403),
                ({"Host": "evil.example", "Origin": "http://evil.example"}, 403),
                ({"Host": "localhost.evil.example"}, 403),
            ):
                self.assertEqual(
                    server.admin("/api/rooms/main/resume", method="POST", headers=headers)[0], status, headers
                )
                self.assertEqual(server.admin("/api/rooms", headers=headers)[0], status, headers)
            self.assertEqual(server.admin("/api/rooms/main/pause")[0], 405)

    def test_off_loopback_only_health_and_metrics_answer_without_the_token(self):
        script = "import sys, programs; print(programs.fetch(sys.argv[1], headers=dict([sys.argv[2:4]]))[0])"
        with Hosts("server", "outside") as hosts:
            hosts.wire("server", "10.78.0.1", "outside", "10.78.0.2")

            def status(path, header=("Host", "localhost")):
                command = ["python3", "-B", "-c", script, f"http://10.78.0.1:{server.admin_port}{path}", *header]
                return int(subprocess.check_output([*hosts.inside("outside"), *command], cwd=Path(__file__).parent))

            with Server("--admin-bind", "0.0.0.0", prefix=hosts.inside("server")) as server:
                self.assertEqual(
                    [status(path) for path in ("/healthz", "/metrics", "/", "/api/rooms")], [200, 200, 403, 403]
                )
            with Server(
                "--admin-bind", "0.0.0.0", "--admin-token-file", self.secret, prefix=hosts.inside("server")
            ) as server:
                basic = "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()
                given = ["", "Bearer wrong", f"Bearer {SECRET}", basic]
                self.assertEqual(
                    [status("/api/rooms", ("Authorization", text)) for text in given], [401, 401, 200, 200]
                )


class Limits(WithFiles):
    def test_junk_gets_no_answer_and_harms_nobody(self):
        chance = random.Random(1)
        with Server() as server, server.bots("--seconds", 2) as bots, socket.socket(type=socket.SOCK_DGRAM) as junk:
            for _ in range(500):
                junk.sendto(chance.randbytes(chance.randrange(2000)), ("127.0.0.1", server.port))
                time.sleep(0.001)
            self.assertTrue(bots.report()["converged"])
            self.assertGreater(server.refusals("junk"), 0)
            self.assertRaises(BlockingIOError, junk.recv, 2000, socket.MSG_DONTWAIT)

    def test_stalled_and_oversized_requests_are_ended_and_counted(self):
        with Server("--max-http-connections", 10, "--handshake-seconds", 2) as server:
            stalled = [self.enterContext(socket.create_connection(("127.0.0.1", server.port))) for _ in range(30)]
            self.assertEqual(fetch(f"http://127.0.0.1:{server.port}/", headers={"X": "x" * 8200})[0], 431)
            self.assertEqual(self.join(server, url=server.url("ws")), "")
            for connection in stalled:
                connection.settimeout(30)
                self.assertEqual(connection.recv(1), b"")
            self.assertEqual(server.refusals("connections") + server.refusals("http_time"), 30)
            self.assertEqual(server.refusals("http_headers"), 1)

    def test_headers_that_trickle_in_are_limited_too(self):
        with Server("--max-http-header-bytes", 512) as server:
            with socket.create_connection(("127.0.0.1", server.port)) as slow, contextlib.suppress(OSError):
                slow.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                slow.sendall(b"GET / HTTP/1.1\r\na")
                for _ in range(40):
                    slow.sendall(b":\r\na" * 10)
                    time.sleep(0.01)
            wait_for(lambda: server.refusals("http_headers") == 1, "the refusal", 5)

    def test_a_full_server_says_so_and_entities_are_limited(self):
        with Server("--max-clients", 1, "--max-entities", 4) as server, server.bots(
            "--bots", 1, "--seconds", 60
        ) as bots:
            bots.wait_for_log("playing")
            self.assertIn("the server is full", self.join(server))
            self.assertEqual(server.admin("/healthz"), (503, "full\n"))
            bots.stop(signal.SIGINT)
            self.assertEqual(bots.report()["refusals"], {"the room is at its limit of 4 entities": 6})
            self.assertEqual((server.refusals("server_full"), server.refusals("entities")), (1, 6))

    def test_clients_that_stop_reading_are_dropped_harm_nobody_and_resume(self):
        with Server("--world-size", 256) as server:
            flags = ["--bots", 2, "--movers", 1000, "--seconds", 600]
            with server.bots(*flags, url=server.url("ws")) as tcp, server.bots(*flags) as udp:
                wait_for(lambda: server.metrics()["tickflock_entities"] == 4000, "the movers", 60)
                for bots in (tcp, udp):
                    bots.process.send_signal(signal.SIGSTOP)
                self.assertEqual(self.join(server, "--seconds", 2), "")
                wait_for(lambda: server.metrics()["tickflock_clients"] == 0, "the time-outs")
                for bots in (tcp, udp):
                    bots.process.send_signal(signal.SIGCONT)
                try:
                    wait_for(lambda: server.metrics()["tickflock_clients"] == 4, "the resumes")
                except TimeoutError:
                    self.fail(tcp.log() + udp.log() + server.log())
                self.assertEqual(server.metrics()["tickflock_entities"], 4000)
                for bots in (tcp, udp):
                    self.assertEqual(bots.stop(signal.SIGINT), 0, bots.log())
                    self.assertGreaterEqual(bots.report()["reconnects"], 2)
