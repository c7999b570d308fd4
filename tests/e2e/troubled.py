"""Runs troubled_server.cpp, and turns its troubles on and off."""

import tempfile
import unittest
from pathlib import Path

from programs import BIN, Server, wait_for

PROGRAM = "tickflock-troubled-server"
runs_out_of_files = unittest.skipIf(BIN.parent.name == "asan", "UBSan needs a spare file to check a virtual call")


class TroubledCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.data = self.folder / "data"

    def server(self, *flags, **options):
        return self.enterContext(Server("--switches", self.folder, *flags, program=PROGRAM, **options))

    def begin(self, trouble):
        (self.folder / trouble).touch()

    def end(self, trouble):
        (self.folder / trouble).unlink()

    def player(self, server, room, *flags):
        """A bot with three movers, which stays until the test ends."""
        flags = ["--bots", 1, "--movers", 3, "--seconds", 600, *flags]
        bots = self.enterContext(server.bots(*flags, url=server.url(room=room)))
        wait_for(lambda: server.rooms().get(room, {}).get("entities", 0) >= 3, f"the movers in {room}")
        return bots

    def wait_for_health(self, server, text, route="/healthz"):
        status = 200 if text == "ok" else 503
        wait_for(lambda: server.admin(route) == (status, text + "\n"), f"{route} to say {text}")
