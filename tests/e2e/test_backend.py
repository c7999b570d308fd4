"""The example backend, between a mock of Kubernetes and a real arena."""

import json
import tempfile
import unittest
from pathlib import Path

from certificates import SECRET, certify
from http_mock import Backend
from programs import ROOT, Process, Server, fetch, wait_for


class ExampleBackend(unittest.TestCase):
    def setUp(self):
        self.folder = folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        certificate = certify(folder, "ca", "-addext", "subjectAltName=IP:127.0.0.1", kind="P-256")
        files = {"ca.crt": certificate[0].read_text(), "namespace": "games", "token": "pod", "secret": SECRET + "\n"}
        for name, text in files.items():
            (folder / name).write_text(text)
        secret = ("--join-secret-file", folder / "secret")
        self.server = self.enterContext(Server(*secret, "--database", folder / "wins", program="arena-server"))
        self.status = {
            "state": "Allocated",
            "address": "127.0.0.1",
            "ports": [{"name": "game", "port": self.server.port}],
        }
        self.agones = self.enterContext(Backend(lambda _: (201, json.dumps({"status": self.status})), certificate))
        flags = ("--port", 0, "--kubernetes", self.agones.url, "--service-account", folder)
        backend = self.enterContext(
            Process(["/usr/bin/python3", "-B", ROOT / "examples/backend/backend.py", *secret, *flags])
        )
        self.port = wait_for(backend.output, "the backend").split()[-1]

    def play(self, account, mode="duel"):
        status, body = fetch(f"http://127.0.0.1:{self.port}/play?mode={mode}", "POST", {"X-Account": account})
        return {"status": status, **json.loads(body)}

    def test_two_players_get_one_allocation_and_meet_in_a_room_with_its_options(self):
        ada, again, bob, cyd = map(self.play, ("ada", "ada", "bob", "cyd"))
        self.assertEqual({again["room"], bob["room"]}, {ada["room"]})
        self.assertNotEqual(cyd["room"], ada["room"])
        first, _ = self.agones.requests
        self.assertEqual(first.path, "/apis/allocation.agones.dev/v1/namespaces/games/gameserverallocations")
        self.assertEqual(first.headers["Authorization"], "Bearer pod")
        self.assertEqual(json.loads(first.body)["spec"]["counters"]["players"], {"action": "Increment", "amount": 2})

        (self.folder / "tokens").write_text(f"{ada['token']}\n{bob['token']}\n")
        flags = ("--bots", 2, "--seconds", 60, "--tokens-file", self.folder / "tokens", "--insecure")
        with self.server.bots(*flags, url=ada["url"], program="arena-bots"):
            wait_for(lambda: self.server.rooms().get(ada["room"], {}).get("match_running"), "the match")
            room = self.server.rooms()[ada["room"]]
        self.assertEqual((room["options"]["mode"], room["capacity"], room["locked"]), ("Duel", 2, True))

    def test_each_failure_has_its_reason(self):
        self.assertEqual((self.play("")["status"], self.play("ada", "chess")["status"]), (401, 400))
        self.status = {"state": "UnAllocated"}
        self.assertEqual(
            self.play("ada"), {"status": 503, "error": "Agones found no server with 2 places free: UnAllocated"}
        )
