"""A disk that hangs, a folder that is replaced, and saves of rooms that nobody is in."""

import itertools
import shutil
import signal

from certificates import certify
from programs import run, wait_for
from troubled import PROGRAM, TroubledCase


class Disk(TroubledCase):
    def saving_server(self, *flags):
        server = self.server("--data-dir", self.data, *flags)
        wait_for((self.data / "main.save").exists, "a save")
        return server

    def files(self):
        return {path.name for path in self.data.iterdir()}

    def test_a_hang_is_in_the_log_the_metrics_and_health_while_it_lasts_and_play_goes_on(self):
        server = self.saving_server()
        self.begin("disk")
        server.wait_for_log(r"error +the disk has not answered for \d s, on \S+/data")
        self.assertGreaterEqual(server.metrics()["tickflock_disk_stall_seconds"], 2)
        self.assertEqual(server.admin("/healthz"), (503, "the disk does not answer\n"))
        self.assertEqual(server.admin("/livez")[0], 200)
        self.assertTrue(server.play("--bots", 12, "--rooms", 12, "--seconds", 0.2)["converged"])

        self.end("disk")
        self.wait_for_health(server, "ok")
        server.wait_for_log("the disk answers again")
        self.assertEqual(server.metrics()["tickflock_disk_stall_seconds"], 0)
        wait_for(lambda: self.files() == {"main.save", "server.identity"}, "the emptied rooms' saves to go")

    def test_nothing_is_confirmed_while_a_flush_that_it_needs_hangs_and_ticks_go_on(self):
        server = self.saving_server("--confirm-after", "flush")
        self.begin("disk")
        bots = self.enterContext(server.bots("--bots", 1, "--seconds", 0.2))
        server.wait_for_log("error +room main: its save is behind, so its clients are sent nothing")
        self.assertEqual(server.admin("/healthz")[0], 503)
        server.wait_for_log("player 1 joined")
        ticks = server.metrics()["tickflock_ticks_total"]
        wait_for(lambda: server.metrics()["tickflock_ticks_total"] > ticks + 30, "more ticks")
        self.assertNotIn("playing", bots.log())
        self.end("disk")
        self.assertTrue(bots.report()["converged"], bots.log())
        self.wait_for_health(server, "ok")

    def test_a_folder_that_is_made_again_is_locked_and_filled_again(self):
        server = self.saving_server("--save-seconds", 3600)
        shutil.rmtree(self.data)
        self.wait_for_health(server, "saving fails")
        server.wait_for_log("nothing can be saved: cannot open")
        self.data.mkdir()
        wait_for(lambda: self.files() == {"main.save", "server.identity"}, "the files")
        self.wait_for_health(server, "ok")
        second = run(PROGRAM, "--bind", "127.0.0.1", "--port", 0, "--admin-port", 0, "--data-dir", self.data)
        self.assertIn("the folder is in use", second.stderr)

        (self.data / "server.identity").unlink()
        wait_for((self.data / "server.identity").exists, "the certificate")
        self.assertEqual(server.stop(), 0)
        self.assertEqual(self.saving_server().fingerprint, server.fingerprint)

    def test_nothing_is_written_into_another_servers_folder(self):
        certificate, key = certify(self.folder, "own", kind="P-256")
        given = ["--cert", certificate, "--key", key]
        for number, (ours, theirs) in enumerate(itertools.product([[], given], repeat=2)):
            with self.subTest(ours=ours, theirs=theirs):
                self.data, other = self.folder / f"data-{number}", self.folder / f"other-{number}"
                self.assertEqual(self.server("--data-dir", other, "--scatter", 5, *theirs).stop(), 0)
                before = {file.name: file.read_bytes() for file in other.iterdir()}
                server = self.saving_server("--save-seconds", 0.1, *ours)
                self.data.rename(self.folder / f"moved-{number}")
                other.rename(self.data)
                server.wait_for_log("not saved, and play goes on: .*may be another server's")
                self.assertEqual(server.stop(), 1)
                self.assertEqual({file.name: file.read_bytes() for file in self.data.iterdir()}, before)

    def test_a_save_that_is_under_way_ends_in_the_folder_where_it_began(self):
        server = self.saving_server("--save-seconds", 0.1)
        self.begin("disk")
        server.wait_for_log("the disk has not answered")
        moved = self.data.rename(self.folder / "moved")
        self.data.mkdir()
        self.end("disk")
        wait_for(lambda: {"main.save", "server.identity"} <= self.files(), "the new folder to be filled")
        self.assertEqual({path.name for path in moved.iterdir()}, {"main.save", "server.identity"})
        self.assertEqual(server.metrics()["tickflock_save_failures_total"], 0)

    def test_the_saves_of_failed_rooms_take_no_place_and_open_when_someone_joins(self):
        server = self.saving_server("--max-rooms", 4, "--scatter", 5)
        self.begin("doomed")
        for number in range(12):
            self.assertIn(
                "an error in the game", server.play("--bots", 1, url=server.url(room=f"doomed-{number}"))["log"]
            )
        self.end("doomed")
        self.assertEqual(server.stop(), 0)
        saved = sorted(name.removesuffix(".save") for name in self.files() if name.startswith("doomed"))
        self.assertGreater(len(saved), 4)

        server = self.saving_server("--max-rooms", 4, "--resume-seconds", 0)
        self.assertEqual((list(server.rooms()), server.admin("/healthz")[0]), (["main"], 200))
        report = server.play("--bots", 1, "--movers", 0, "--seconds", 0, "--dump", url=server.url(room=saved[0]))
        self.assertEqual(len(report["entities"]), 5)
        wait_for(lambda: f"{saved[0]}.save" not in self.files(), "its old session to count as gone")

    def test_a_save_outlives_a_join_that_is_turned_away_and_a_time_without_its_folder(self):
        self.assertEqual(self.saving_server("--scatter", 5).stop(), 0)
        for room in ("unborn", "doomed"):
            shutil.copy(self.data / "main.save", self.data / f"{room}.save")
        server = self.saving_server("--max-clients", 1)
        self.begin("unborn")
        with server.bots("--bots", 1, url=server.url(room="unborn")) as late:
            wait_for(lambda: "unborn" in server.rooms(), "the room to begin to open")
            first = self.player(server, "main")
            first.wait_for_log("playing")
            self.end("unborn")
            self.assertIn("the server is full", late.report()["failures"][0])
        wait_for(lambda: server.metrics()["tickflock_sessions"] == 1 and "unborn" not in server.rooms(), "it to close")
        first.stop(signal.SIGINT)

        self.begin("doomed")
        server.play("--bots", 1, "--movers", 0, url=server.url(room="doomed"))
        self.end("doomed")
        away = self.data.rename(self.folder / "away")
        self.assertFalse(server.play("--bots", 1, "--seconds", 0, url=server.url(room="doomed"))["converged"])
        away.rename(self.data)
        for room in ("unborn", "doomed"):
            report = server.play("--bots", 1, "--movers", 0, "--seconds", 0, "--dump", url=server.url(room=room))
            self.assertEqual(len(report["entities"]), 5, room)

    def test_a_resume_opens_only_a_room_that_has_its_session(self):
        first = self.saving_server()
        kept, lost = (self.player(first, room) for room in ("kept", "lost"))
        self.assertEqual(first.stop(), 0)
        shutil.copy(self.data / "kept.save", self.data / "lost.save")
        second = self.saving_server("--port", first.port, "--max-rooms", 1)
        self.assertIn("the session is gone", lost.report()["failures"][0])
        second.wait_for_log("room kept: player 1 resumed")
        self.assertNotIn("room lost", second.log())
        self.assertEqual(kept.stop(signal.SIGINT), 0)
