"""No dependency points upward."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from programs import ROOT


def check(root):
    return subprocess.run([sys.executable, "-B", ROOT / ".ci/layers.py", root], capture_output=True, text=True)


class Layers(unittest.TestCase):
    def test_the_tree_keeps_to_them(self):
        result = check(ROOT)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_each_way_of_breaking_them_is_found(self):
        present = ["server/ecs/include/tickflock/ecs.hpp", "client-sim/core/session.hpp", "server/os/pause.hpp"]
        for file, include, complaint in (
            ("protocol/wire/a.cpp", "<tickflock/ecs.hpp>", "protocol/wire may not use server/ecs"),
            ("server/host/room/a.cpp", '"client-sim/core/session.hpp"', "may not use client-sim/core"),
            ("server/sim/a.cpp", '"../os/pause.hpp"', "outside the layers"),
            ("client-sim/core/a.cpp", "<openssl/ssl.h>", "client-sim/core has no I/O"),
            ("examples/game/a.cpp", '"server/os/pause.hpp"', "only public headers"),
            ("server/new/a.cpp", "<vector>", "not in USES"),
        ):
            with self.subTest(file), tempfile.TemporaryDirectory() as root:
                for name, text in (dict.fromkeys(present, "") | {file: f"#include {include}\n"}).items():
                    Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                    Path(root, name).write_text(text)
                result = check(root)
                self.assertEqual(result.returncode, 1)
                self.assertIn(complaint, result.stdout)
