"""How a native client finds its server, and finds it again."""

import select
import socket
import threading
import time

from certificates import certify
from namespaces import Hosts
from programs import Server
from test_security import WithFiles


class Router(threading.Thread):
    """Passes one client's datagrams to a server, as a home router would, and can give it another port."""

    def __init__(self, server_port):
        super().__init__()
        self.server_port, self.running, self.forgetting = server_port, True, False
        self.inside = socket.socket(type=socket.SOCK_DGRAM)
        self.inside.bind(("127.0.0.1", 0))
        self.url = f"udp://127.0.0.1:{self.inside.getsockname()[1]}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.running = False
        self.join()

    def run(self):
        outside = {}
        while self.running:
            if self.forgetting:
                for old in outside.values():
                    old.close()
                outside, self.forgetting = {}, False
            ready = select.select([self.inside, *outside.values()], [], [], 0.02)[0]
            for client, own in outside.items():
                if own in ready:
                    self.inside.sendto(own.recv(2000), client)
            if self.inside in ready:
                datagram, client = self.inside.recvfrom(2000)
                if client not in outside:
                    outside[client] = socket.socket(type=socket.SOCK_DGRAM)
                    outside[client].bind(("127.0.0.1", 0))
                outside[client].sendto(datagram, ("127.0.0.1", self.server_port))
        for each in (self.inside, *outside.values()):
            each.close()


class Reaching(WithFiles):
    def test_a_client_whose_port_changes_resumes_before_its_connection_times_out(self):
        with Server() as server, Router(server.port) as router:
            with server.bots("--bots", 1, "--seconds", 600, url=router.url):
                server.wait_for_log("player 1 joined")
                time.sleep(0.3)
                router.forgetting = True
                server.wait_for_log("player 1 resumed")
                self.assertNotIn("lost its connection", server.log())

    def test_a_strangers_encrypted_datagram_gets_a_shorter_answer(self):
        with Server() as server, socket.socket(type=socket.SOCK_DGRAM) as stranger:
            stranger.settimeout(30)
            stranger.sendto(bytes([23, 0xFE, 0xFD, 0, 1]) + bytes(30) + b"last 8 b", ("127.0.0.1", server.port))
            self.assertEqual(stranger.recv(2000), b"TFu1last 8 b")

    def test_an_address_with_no_port_reaches_the_webs_own_or_else_the_default(self):
        with Hosts("only") as hosts:
            inside = hosts.inside("only")
            for port, scheme in ((443, "wss"), (7777, "wss"), (80, "ws"), (7777, "ws"), (7777, "udp")):
                with self.subTest(scheme, port=port), Server("--port", port, prefix=inside) as server:
                    self.assertEqual(self.join(server, url=f"{scheme}://127.0.0.1/den", prefix=inside), "")

    def test_another_server_on_port_443_does_not_keep_a_client_from_its_own(self):
        with Hosts("only") as hosts:
            inside = hosts.inside("only")
            with Server("--port", 443, prefix=inside), Server("--port", 7777, prefix=inside) as own:
                self.assertEqual(
                    self.join(own, "--fingerprint", own.fingerprint, url="wss://127.0.0.1", prefix=inside), ""
                )
                self.assertIn("player 1 joined", own.log())
            with Server("--port", 7777, prefix=inside) as own:
                failure = self.join(own, "--fingerprint", "0" * 64, url="wss://127.0.0.1", prefix=inside)
                self.assertIn(f"has the fingerprint {own.fingerprint}", failure)

    def test_a_server_that_comes_back_at_another_address_is_looked_up_again(self):
        names = self.folder / "hosts"
        names.write_text("127.0.0.2 game.test\n")
        with_names = ["sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"', names]
        with Hosts("only") as hosts:
            inside = hosts.inside("only")  # which has mounts of its own, too
            flags = ["--port", 7777, "--data-dir", self.folder / "data"]
            with Server("--bind", "127.0.0.2", *flags, prefix=inside) as old:
                self.enterContext(
                    old.bots("--bots", 1, "--seconds", 600, url="game.test", prefix=[*inside, *with_names])
                )
                old.wait_for_log("player 1 joined")
                time.sleep(0.3)
                names.write_text("127.0.0.3 game.test\n")
            with Server("--bind", "127.0.0.3", *flags, prefix=inside) as new:
                self.assertTrue(new.wait_for_log("player 1 resumed"))

    def test_an_authority_is_read_from_any_file_that_the_server_would_take(self):
        cert, key = certify(self.folder, "localhost", "-addext", "subjectAltName=DNS:localhost", kind="P-256")
        text, saved = cert.read_text(), self.folder / "saved.pem"
        forms = {"CR": text.replace("\n", "\r").encode(), "UTF-16": text.replace("\n", "\r\n").encode("utf-16")}
        forms |= {"mark": text.encode("utf-8-sig"), "with its key": (key.read_text() + text).encode()}
        for form, content in forms.items():
            saved.write_bytes(content)
            with self.subTest(form), Server("--cert", saved, "--key", key) as server:
                self.assertEqual(self.join(server, "--ca", saved, url=server.url(host="localhost")), "")
        with Server() as server, server.bots("--ca", key) as bots:
            self.assertEqual(bots.process.wait(30), 2)
            self.assertIn("it has none in PEM", bots.log())
