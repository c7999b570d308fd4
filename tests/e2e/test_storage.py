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

    def test_kill_9_loses_no_command_and_repeats_none(self):
        seed = int(os.environ.get("SEED", 1))
        chance = random.Random(seed)
        server = self.server()
        clicks = self.script(f"{at / 40} 0 right {at / 16} 0" for at in range(400))
        bots = self.enterContext(server.bots(*clicks, "--seconds", 14, "--dump", url=server.url("ws")))
        bots.wait_for_log("playing")
        for _ in range(4):
            time.sleep(chance.uniform(0, 1))
            wait_for(lambda: server.metrics()["tickflock_saves_behind"] == 0, "the disk")
            server.stop(signal.SIGKILL)
            server = self.again(server)
            server.wait_for_log("player 1 resumed")
        report = bots.report()
        self.assertEqual((report["converged"], report["commands_lost"]), (True, 0), bots.log())
        self.assertEqual(sorted(mover["x"] for mover in report["entities"]), [at / 16 for at in range(400)])

    def test_a_copy_taken_during_play_is_a_backup_and_a_torn_end_is_left_out(self):
        server = self.server("--scatter", 2000, "--save-seconds", 0.1)
        bots = self.enterContext(server.bots("--bots", 10, "--movers", 50, "--seconds", 600))
        bots.wait_for_log("playing")
        copies = []
        for _ in range(4):
            time.sleep(0.3)
            copies.append((self.data / "main.save").read_bytes())
        bots.stop(signal.SIGKILL)
        self.assertEqual(server.stop(), 0)
        for copy in copies:
            (self.data / "main.save").write_bytes(copy + b"torn")
            with Server("--data-dir", self.data) as restored:
                restored.wait_for_log(r"main.save: its last \d+ bytes were never finished")
                restored.wait_for_log("with 2500 entities, 10 sessions")
                self.assertEqual(restored.metrics()["tickflock_rerun_failures_total"], 0)

    def test_other_rules_after_a_kill_go_back_to_the_last_tick_that_matches_and_say_so(self):
        server = self.server("--save-seconds", 3600, "--max-movers", 3)
        bots = self.enterContext(
            server.bots(*self.script(f"{at / 5} 0 right 0 0" for at in range(3)), "--seconds", 600)
        )
        wait_for(lambda: len(entities(server)) == 3, "the movers")
        wait_for(lambda before=server.metrics()["tickflock_ticks_total"]: tick(server) > before + 20, "their ticks")
        server.stop(signal.SIGKILL)
        bots.stop(signal.SIGKILL)
        server = self.server("--max-movers", 2)
        server.wait_for_log(r"error +room main: tick \d+ differs when it is run again.* without 1 commands and 0 joins")
        self.assertEqual((len(entities(server)), server.metrics()["tickflock_rerun_failures_total"]), (2, 1))

    def test_a_disk_that_takes_no_more_is_reported_while_play_goes_on(self):
        def limit_files_to(size):
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        server = self.server("--scatter", 5000)
        wait_for(lambda: server.metrics()["tickflock_saves_total"], "a save")
        limit_files_to(100_000)
        server.wait_for_log(r"room main: not saved, and play goes on: cannot write \S+/main.save")
        server.wait_for_log("room main: its save is behind")
        self.assertEqual(server.admin("/healthz"), (503, "saving fails\n"))
        last_good = (self.data / "main.save").read_bytes()
        self.assertTrue(server.play("--bots", 2, "--seconds", 2)["converged"])
        self.assertGreater(server.metrics()["tickflock_save_failures_total"], 2)
        self.assertEqual((self.data / "main.save").read_bytes(), last_good)
        self.assertEqual(server.log().count("not saved"), 2, "once for the save, and once for its draft")

        limit_files_to(resource.RLIM_INFINITY)
        server.wait_for_log("saving works again")
        server.wait_for_log("its save has caught up")
        limit_files_to(100_000)
        self.assertEqual(server.stop(), 1)
        self.assertIn("the room main is not saved as it ended", server.log())
        self.again(server).wait_for_log("with 5000 entities")

    def test_a_save_that_is_deleted_or_changed_under_the_server_is_written_again(self):
        server, save = self.server("--scatter", 5), self.data / "main.save"
        wait_for(save.exists, "a save")
        save.unlink()
        wait_for(save.exists, "another")
        save.write_text("notes")
        server.wait_for_log("main.save: another program has changed it")
        wait_for(lambda: save.read_bytes().startswith(b"TFLKSAVE"), "a third")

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
            ("main.save", save[:8] + struct.pack("<Ii", 3, ~3) + save[16:], "it is newer than this server"),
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
        self.assertEqual((self.data / "main.save").read_bytes()[8], 2, "its format")

    def test_the_golden_save_of_a_killed_server_opens_with_the_mover_that_only_its_last_tick_has(self):
        for flags, count in (([], 4), (["--max-movers", 1], 3)):
            self.data.mkdir(exist_ok=True)
            shutil.copy(GOLDEN.with_name("format-2") / "movers.save", self.data / "main.save")
            with Server("--data-dir", self.data, *flags) as server:
                server.wait_for_log(f"with {count} entities, 1 sessions and its own seed 7")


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
