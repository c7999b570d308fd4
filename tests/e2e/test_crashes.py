"""kill -9 and losses of power, under players who notice whatever is lost or doubled."""

import os
import tempfile
import unittest
from pathlib import Path

from crashes import crash_bank
from programs import run

SEED = int(os.environ.get("SEED", 1))


class Crashes(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_nothing_lost(self, report):
        self.assertEqual(report["problem"], "", f"seed {SEED}:\n" + "\n".join(report["logs"][-2:]))
        self.assertGreater(report["charges"], 0)
        self.assertGreater(report["resumes"], 12)
        self.assertNotRegex("".join(report["logs"]), "differs|Sanitizer")

    def test_kills_lose_nothing_that_was_confirmed_also_with_several_threads_in_a_room(self):
        self.assert_nothing_lost(crash_bank(self.folder, 5, "--room-threads", 2, customers=40, rooms=2, seed=SEED))

    def test_nor_do_losses_of_power_if_confirmations_wait_for_the_flush(self):
        self.assert_nothing_lost(crash_bank(self.folder, 5, "--confirm-after", "flush", power=True, seed=SEED))

    def test_without_that_a_loss_of_power_is_noticed_and_the_folder_still_opens(self):
        report = crash_bank(self.folder, 20, power=True, seed=SEED)
        self.assertRegex(report["problem"], "lost|went back|session ended|another player", f"seed {SEED}")
        self.assertIn("room main: restored", report["logs"][-1])

    def test_waiting_for_a_flush_needs_a_folder(self):
        result = run("tickflock-server", "--bind", "127.0.0.1", "--confirm-after", "flush")
        self.assertEqual(result.returncode, 2)
        self.assertIn("--confirm-after flush needs --data-dir", result.stderr)
