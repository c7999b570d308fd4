"""A mistake in a game's schema is an error that names the field."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from programs import ROOT, run

OWNER = "table O (component, replicate, owner) { player: uint; }"
MISTAKES = {
    "table Bag (component) { items: [int]; }": "Bag.items: vectors, arrays and unions are not supported",
    "table Lost { x: int; }": "Lost: a table needs exactly one of",
    "table A (component) { n: int (steps: 8); }": "A.n: (steps) applies only to a float",
    "table A (component) { d: float (angle: 100); }": "A.d: (angle) must be a power of two",
    "table A (component) { x: float (steps); }": "A.x: (steps) needs a number",
    "table A (component, replicate, position) { x: float; y: float; }": "A is the position, so it must",
    'table A (component, replicate: "owner") { n: int; }': "A: it depends on an entity's owner",
    "table A (component, replicate) { s: string (max_bytes: 2000); }": "A.s lets an entity grow past 1000 bytes",
    "table A (component) { class: int; }": "A.class: the name class is reserved",
    "struct P (steps: 8) { x: float; } table A (component) { p: P; }": "P: (steps) does nothing on a struct",
    'table A (component, unique: "false") {}': "A: (unique) takes no value",
    "table A (command) { x: float (steps: 8); }": "A.x: (steps) does not apply to a command",
    'table A (component, replicate, cleanup: "entity") {}': "A: (replicate) cannot go with (cleanup)",
    "enum E : byte { co_await } table A (component) {}": "E.co_await: the name co_await is reserved",
    "struct P { e: int (entity); } table A (event) { p: P; }": "A.p.e: (entity) applies only to a ulong",
    "table A (input) { s: string; }": "A.s is a string, which is too large to send in every tick; use a command",
    "table A (command) { go: bool (press); }": "A.go: (press) applies only in an (input)",
    "table A (input, predict) {}": "A: (predict) applies only to a (component)",
    "table A (input) { %s }" % " ".join(f"f{n}: bool;" for n in range(33)): "A passes the limit of 32 fields",
    "table A (component, replicate, predict) {} table I (input) {}": "A: its owner predicts it, so a component must",
    f"table A (component, replicate, predict) {{}} {OWNER}": "A: it is predicted from its owner's input, but no",
    f"table A (component, predict) {{}} table I (input) {{}} {OWNER}": "A is predicted, so it must be replicated",
}


class Generator(unittest.TestCase):
    def test_mistakes(self):
        for text, message in MISTAKES.items():
            with self.subTest(text), tempfile.TemporaryDirectory() as folder:
                Path(folder, "g.fbs").write_text(f'include "tickflock.fbs"; namespace g; {text}')
                subprocess.run(
                    ["flatc", "-b", "--schema", "--no-warnings", "-I", ROOT / "schemas", "g.fbs"],
                    cwd=folder,
                    check=True,
                )
                result = run("tickflock-generate", "g.fbs", "g.bfbs", "g.hpp", cwd=folder)
                self.assertEqual(result.returncode, 1)
                self.assertIn(message, result.stderr)
