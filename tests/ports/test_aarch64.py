"""What was recorded on x86-64 replays exactly on aarch64, under qemu."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from programs import Server
from wine import PORTS

ARM_ROOT = PORTS / "arm64-root"


class Aarch64(unittest.TestCase):
    def assert_replays(self, game, program, *flags):
        recording = Path(self.enterContext(tempfile.TemporaryDirectory())) / "recording"
        with Server("--record", recording, *flags, program=f"{game}-server") as server:
            self.assertEqual(server.play("--bots", 8, "--seconds", 10, program=f"{game}-bots")["status"], 0)
        command = ["qemu-aarch64", "-L", ARM_ROOT, program, "replay", recording]
        result = subprocess.run(command, capture_output=True, text=True, timeout=600)
        matched = re.search(r"All (\d+) checksums match", result.stdout)
        self.assertTrue(result.returncode == 0 and matched and int(matched[1]) > 200, result.stdout + result.stderr)
        print(matched[0])

    def test_the_mover_game(self):
        self.assert_replays("tickflock", ARM_ROOT / "usr/bin/tickflock-server", "--scatter", 500)

    def test_the_arena(self):
        self.assert_replays("arena", PORTS / "aarch64-arena/arena-server", "--database", ":memory:")
