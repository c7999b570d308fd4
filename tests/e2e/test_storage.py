"""--data-dir, --record and replay, as an operator meets them."""

import os
import random
import resource
import shutil
import signal
import struct
import tempfile
import time
import unittest
from pathlib import Path

from programs import ROOT, Server, run, wait_for

GOLDEN = ROOT / "tests" / "golden" / "format-1"
LOCAL = ["--bind", "127.0.0.1", "--port", 0, "--admin-port", 0]


def entities(server, room="main"):
    return server.json(f"/api/rooms/{room}/entities?limit=1000")["entities"]


def tick(server):
    return server.json("/api/rooms")[0]["tick"]


class WithFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.data = self.folder / "data"
        self.recording = self.folder / "play.recording"

    def server(self, *flags):
        return self.enterContext(Server("--data-dir", self.data, *flags))

    def again(self, server, *flags):
        return self.server("--port", server.port, *flags)

    def script(self, lines):
        (self.folder / "script").write_text("\n".join(lines))
        return ["--script", self.folder / "script"]

    def files(self):
        return {path.name: path.read_bytes() for path in self.data.iterdir()}


class Saving(WithFolder):
    def test_sigterm_loses_nothing_and_the_players_carry_on(self):
        first = self.server("--save-seconds", 3600)
        clicks = self.script([f"{at / 20} {at % 2} right {at / 4} 0" for at in range(80)] + ["0.01 0 left -20 0"])
        flags = [*clicks, "--seconds", 9, "--dump", "--fingerprint", first.fingerprint]
        urls = [first.url("udp", "Den"), first.url("wss", "den")]
        players = [self.enterContext(first.bots(*flags, url=url)) for url in urls]
        wait_for(lambda: first.metrics()["tickflock_entities"] > 40, "some movers")
        self.assertEqual(first.stop(), 0)
        self.assertEqual(set(self.files()), {"main.save", "den.save", "+den.save", "server.identity"})

        second = self.again(first)
        self.assertEqual(second.fingerprint, first.fingerprint)
        for bots in players:
            report = bots.report()
            self.assertEqual((report["converged"], report["commands_lost"]), (True, 0), bots.log())
            traveller, *others = report["entities"]
            self.assertEqual(sorted(mover["x"] for mover in others), [at / 4 for at in range(1, 80)])
            self.assertEqual((traveller["sprite"], round(traveller["x"])), ("Sprite2", -20))
        wait_for(lambda: set(self.files()) == {"main.save", "server.identity"}, "the emptied rooms' saves to go")

    def test_kill_9_loses_only_the_last_commands_and_repeats_none(self):
        seed = int(os.environ.get("SEED", 1))
        chance = random.Random(seed)
        server = self.server("--save-seconds", 0.1)
        clicks = self.script(f"{at / 40} 0 right {at / 16} 0" for at in range(400))
        bots = self.enterContext(server.bots(*clicks, "--seconds", 20, "--dump", url=server.url("ws")))
        bots.wait_for_log("playing")
        for _ in range(4):
            # A save that was begun after this point is on disk, so this much must survive.
            reached, saves = tick(server), server.metrics()["tickflock_saves_total"]
            wait_for(lambda: server.metrics()["tickflock_saves_total"] >= saves + 2, "two saves")
            time.sleep(chance.uniform(0, 0.5))
            server.stop(signal.SIGKILL)
            server = self.again(server, "--save-seconds", 0.1)
            self.assertGreaterEqual(int(server.wait_for_log(r"restored at tick (\d+)")[1]), reached, f"seed {seed}")
            server.wait_for_log("player 1 resumed")
        report = bots.report()
        self.assertTrue(report["converged"], bots.log())
        places = [mover["x"] for mover in report["entities"]]
        self.assertEqual(len(set(places)), len(places), f"seed {seed}")
        self.assertEqual(len(places) + report["commands_lost"], 400, f"seed {seed}")

    def test_a_disk_that_takes_no_more_is_reported_while_play_goes_on(self):
        def limit_files_to(size):
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        server = self.server("--scatter", 5000, "--save-seconds", 0.1)
        wait_for(lambda: server.metrics()["tickflock_saves_total"], "a save")
        limit_files_to(100_000)
        server.wait_for_log(r"room main: not saved, and play goes on: cannot write \S+/main.save")
        last_good = (self.data / "main.save").read_bytes()
        self.assertTrue(server.play("--bots", 2, "--seconds", 1)["converged"])
        self.assertGreater(server.metrics()["tickflock_save_failures_total"], 1)
        self.assertEqual((self.data / "main.save").read_bytes(), last_good)
        self.assertEqual(server.log().count("not saved"), 1)

        limit_files_to(resource.RLIM_INFINITY)
        server.wait_for_log("saving works again")
        limit_files_to(100_000)
        self.assertEqual(server.stop(), 1)
        self.assertIn("the room main is not saved as it ended", server.log())
        self.again(server).wait_for_log("with 5000 entities")

    def test_a_folder_in_use_is_refused(self):
        self.server()
        result = run("tickflock-server", *LOCAL, "--data-dir", self.data)
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"{self.data}: the folder is in use", result.stderr)

    def test_an_unfit_file_is_refused_by_name_and_nothing_is_written(self):
        self.assertEqual(self.server("--scatter", 5).stop(), 0)
        save, identity = self.files()["main.save"], self.files()["server.identity"]
        for name, contents, reason in (
            ("main.save", save[:-1] + bytes([save[-1] ^ 1]), "it is damaged"),
            ("other.save", save[:-9], "it is damaged: it is cut off"),
            ("main.save", b"", "it is damaged: it is empty"),
            ("main.save", save[:8] + struct.pack("<Ii", 2, ~2) + save[16:], "it is newer than this server"),
            ("main.save", (GOLDEN / "lab.save").read_bytes(), "it is of the game lab"),
            ("server.identity", identity[:100], "it is damaged"),
            ("main copy.save", save, "a save's name is its room's"),
        ):
            with self.subTest(name=name, reason=reason):
                shutil.rmtree(self.data)
                self.data.mkdir()
                before = {"main.save": save, "server.identity": identity, name: contents}
                for each, data in before.items():
                    (self.data / each).write_bytes(data)
                result = run("tickflock-server", *LOCAL, "--data-dir", self.data)
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"{self.data / name}: {reason}", result.stderr)
                self.assertEqual(self.files(), before)

    def test_a_copy_without_players_is_left_alone_and_other_settings_get_a_warning(self):
        self.assertEqual(self.server("--scatter", 5).stop(), 0)
        backup = shutil.copy(self.data / "main.save", self.data / "backup.save").read_bytes()
        server = self.server("--tick-rate", 60)
        server.wait_for_log("it was saved with --tick-rate 30 --world-size 64, and now has 60 and 64")
        wait_for(lambda: server.metrics()["tickflock_saves_total"] > 1, "two saves")
        self.assertEqual((server.stop(), self.files()["backup.save"]), (0, backup))

    def test_the_golden_save_opens_and_its_mover_arrives(self):
        self.data.mkdir()
        shutil.copy(GOLDEN / "movers.save", self.data / "main.save")
        server = self.server()
        server.wait_for_log("with 3 entities, 1 sessions and its own seed 7")
        wait_for(lambda: entities(server)[2]["components"]["Sprite"]["name"] == "Sprite2", "the mover to arrive")
        self.assertAlmostEqual(entities(server)[2]["components"]["Position"]["x"], 10, delta=0.5)


class Replaying(WithFolder):
    def replay(self, *flags, file=None):
        result = run("tickflock-server", "replay", file or self.recording, *flags)
        return result.returncode, result.stdout + result.stderr

    def assert_replay(self, status, pattern, *flags, **options):
        actual, text = self.replay(*flags, **options)
        self.assertRegex(text, pattern)
        self.assertEqual(actual, status, text)

    def test_rooms_replay_from_the_start_and_from_a_save_and_other_rules_differ(self):
        flags = ["--record", self.recording, "--max-movers", 4, "--scatter", 20]
        first = self.server(*flags)
        bots = self.enterContext(first.bots("--bots", 6, "--rooms", 2, "--seconds", 6, "--loss", 10))
        wait_for(lambda: first.metrics()["tickflock_entities"] == 84, "the movers")
        self.assertEqual(first.stop(), 0)
        second = self.again(first, *flags)
        self.assertTrue(bots.report()["converged"], bots.log())
        self.assertEqual(second.stop(), 0)

        earlier = f"{self.recording}.1"
        for file in (earlier, self.recording):
            self.assert_replay(
                0, r"^All \d+ checksums match: \d+ ticks and [1-9]\d* commands in 3 rooms.*\n$", file=file
            )
        self.assert_replay(1, r"room room-\d: tick \d+ differs", "--max-movers", 3, file=earlier)
        self.assert_replay(1, r"room room-\d: tick \d+ differs", "--control", "shared")

    def test_a_killed_servers_recording_is_cut_off_and_a_damaged_one_fails(self):
        with Server("--record", self.recording) as server:
            server.play("--bots", 2, "--seconds", 1)
            server.stop(signal.SIGKILL)
        self.assert_replay(0, r"checksums match.*\nThe recording is cut off")
        whole = self.recording.read_bytes()
        self.recording.write_bytes(whole[:4000] + bytes([whole[4000] ^ 4]) + whole[4001:])
        self.assert_replay(1, "play.recording: it is damaged")
        self.assert_replay(1, "cannot open .*missing", file=self.folder / "missing")

    def test_recording_stops_at_its_limit_and_overwrites_no_other_file(self):
        with Server("--record", self.recording, "--max-record-bytes", 6000) as server:
            server.wait_for_log("stops here, and play goes on: it has reached --max-record-bytes")
            self.assertTrue(server.play("--bots", 1, "--seconds", 0.2)["converged"])
        self.assertLessEqual(self.recording.stat().st_size, 6000)
        self.assert_replay(0, "The recording is cut off")

        self.recording.write_text("notes")
        result = run("tickflock-server", *LOCAL, "--record", self.recording)
        self.assertIn("it exists and is not a recording", result.stderr)
        self.assertEqual((result.returncode, self.recording.read_text()), (1, "notes"))

    def test_the_golden_recording_matches_in_this_build(self):
        self.assert_replay(0, r"^All \d+ checksums match", file=GOLDEN / "movers.recording")
