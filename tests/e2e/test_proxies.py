"""The server behind Debian's nginx, and how its connections end."""

import contextlib
import http.client
import os
import re
import socket
import ssl
import struct

from certificates import SECRET, certify
from programs import ROOT, Process, Server, fetch, free_port, wait_for
from test_security import WithFiles

TOKEN = {"Authorization": f"Bearer {SECRET}"}
PAUSE = "/api/rooms/main/pause"


class BehindNginx(WithFiles):
    def nginx(self, servers, port):
        """Runs these lines of an http block, as one process that writes only in the test's folder."""
        temporary = "".join(f"{name}_temp_path .;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        main = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary}\n{servers} }}"
        (self.folder / "nginx.conf").write_text(main)
        nginx = self.enterContext(Process(["nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]))

        def listens():
            self.assertIsNone(nginx.process.poll(), nginx.log())
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_for(listens, "nginx")

    def documented(self, *flags):
        """The server and nginx as the docs have them, on other ports."""
        page = (ROOT / "docs/proxies.md").read_text()
        self.cert, key = certify(self.folder, "localhost", "-addext", "subjectAltName=DNS:localhost", kind="P-256")
        places = {"/etc/tickflock/cert.pem": self.cert, "/etc/tickflock/key.pem": key}
        places["/etc/tickflock/admin-token"] = self.secret
        command = re.search(r"```sh\ntickflock-server (.*?)```", page, re.S)[1].replace("\\\n", "").split()
        server = self.enterContext(Server(*[places.get(word, word) for word in command], *flags))
        self.game, self.admin = free_port(), free_port()
        places |= {":7777": f":{server.port}", ":7778": f":{server.admin_port}"}
        places |= {"listen 443": f"listen 127.0.0.1:{self.game}", "listen 8443": f"listen 127.0.0.1:{self.admin}"}
        servers = re.search(r"```nginx\n(.*?)```", page, re.S)[1]
        self.nginx(re.sub("|".join(places), lambda found: str(places[found[0]]), servers), self.game)
        return server

    def status(self, port, path, method="GET", headers=None):
        context = ssl.create_default_context(cafile=self.cert)
        with contextlib.closing(http.client.HTTPSConnection("localhost", port, context=context, timeout=30)) as client:
            client.request(method, path, headers=headers or {})
            return client.getresponse().status

    def test_the_documented_configuration_serves_the_page_players_and_the_inspector(self):
        server = self.documented()
        self.assertEqual(self.status(self.game, "/"), 200)
        for url in (f"wss://localhost:{self.game}/den", server.url(host="localhost")):
            self.assertEqual(self.join(server, "--ca", self.cert, url=url), "")

        own_page = {"Origin": f"https://localhost:{self.admin}"}
        self.assertEqual(self.status(self.admin, PAUSE, "POST", own_page), 401)
        self.assertEqual(self.status(self.admin, PAUSE, "POST", own_page | TOKEN), 200)
        self.assertEqual(self.status(self.admin, PAUSE, "POST", {"Origin": "https://evil.example"} | TOKEN), 403)
        self.assertEqual([server.admin(path)[0] for path in ("/api/rooms", "/livez", "/metrics")], [401, 200, 200])

    def test_a_client_joins_through_a_proxy_that_adds_a_path(self):
        server, port = self.enterContext(Server()), free_port()
        upgrade = "proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;"
        location = f"location /games/flock/ {{ proxy_pass http://127.0.0.1:{server.port}/; {upgrade} }}"
        self.nginx(f"server {{ listen 127.0.0.1:{port}; {location} }}", port)
        self.assertEqual(self.join(server, url=f"ws://127.0.0.1:{port}/games/flock/red?from=test"), "")
        self.assertIn("room red: player 1 joined", server.log())

    def test_players_behind_it_are_limited_by_their_own_addresses_whatever_they_claim(self):
        def join(source, claimed):
            plain = socket.create_connection(("127.0.0.1", self.game), 30, (source, 0))
            context = ssl.create_default_context(cafile=self.cert)
            client = self.enterContext(context.wrap_socket(plain, server_hostname="localhost"))
            return next(websocket(client, f"X-Forwarded-For: {claimed}\r\n"))[1]

        server = self.documented("--max-clients-per-address", 1)
        self.assertNotIn(b"your address", join("127.0.0.2", "192.0.2.1") + join("127.0.0.3", "192.0.2.1"))
        self.assertIn(b"your address is at its limit", join("127.0.0.2", "192.0.2.2"))
        server.wait_for_log(r"player 2 joined from ws 127.0.0.3 through 127.0.0.1:\d+")

    def test_a_plain_proxy_pass_or_any_forwarding_header_needs_the_admin_token(self):
        server, port = self.enterContext(Server("--admin-token-file", self.secret)), free_port()
        location = f"location / {{ proxy_pass http://127.0.0.1:{server.admin_port}; }}"
        self.nginx(f"server {{ listen 127.0.0.1:{port}; {location} }}", port)
        url = f"http://127.0.0.1:{port}{PAUSE}"
        self.assertEqual([fetch(url, "POST", headers)[0] for headers in ({}, TOKEN)], [401, 200])
        for name in ("X-Forwarded-For", "x-forwarded-proto", "Forwarded", "X-Real-IP", "Via"):
            self.assertEqual(server.admin(PAUSE, method="POST", headers={name: "127.0.0.1"})[0], 401, name)
        self.assertEqual(server.admin(PAUSE, method="POST")[0], 200)

    def test_a_proxy_that_is_not_named_is_not_believed_and_the_log_says_so(self):
        server = self.documented("--trusted-proxies", "192.0.2.0/24")
        self.assertEqual(self.status(self.game, "/"), 308)
        server.wait_for_log("name that in --trusted-proxies")


def join_packet():
    """A ClientPacket with a Join whose secret is new, laid out by hand."""
    root = struct.pack("<I11H2xiI", 28, 22, 8, *[0] * 8, 4, 24, 16)
    join = struct.pack("<5H2xiIH2xI", 10, 12, 8, 0, 4, 12, 8, 1, 32)
    return root + join + os.urandom(32)


def websocket(client, headers=""):
    """Joins, and then yields the opcode and the payload of each frame."""
    upgrade = "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    client.sendall(f"GET /ws HTTP/1.1\r\nHost: a\r\n{upgrade}Sec-WebSocket-Key: {'A' * 22}==\r\n{headers}\r\n".encode())
    with client.makefile("rb") as stream:
        while stream.readline().strip():
            pass
        packet = join_packet()
        client.sendall(bytes([0x82, 0x80 | len(packet), 0, 0, 0, 0]) + packet)
        while head := stream.read(2):
            size = int.from_bytes(stream.read(2), "big") if head[1] == 126 else head[1]
            yield head[0] & 15, stream.read(size)


class Closing(WithFiles):
    def test_a_websocket_ends_with_a_goodbye_a_close_frame_and_the_end_of_tls(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.options &= ~ssl.OP_IGNORE_UNEXPECTED_EOF
        for secure in (False, True):
            with Server() as server, socket.create_connection(("127.0.0.1", server.port), 30) as plain:
                client = self.enterContext(context.wrap_socket(plain, suppress_ragged_eofs=False)) if secure else plain
                frames = websocket(client)
                next(frames)
                server.process.terminate()
                before = b""
                while (frame := next(frames))[0] != 8:
                    before = frame[1]
                self.assertIn(b"the server is stopping", before)
                self.assertEqual(frame[1], struct.pack(">H", 1000))
                client.sendall(bytes([0x88, 0x82, 0, 0, 0, 0]) + frame[1])
                self.assertEqual(list(frames), [])
                self.assertEqual(server.process.wait(30), 0)
