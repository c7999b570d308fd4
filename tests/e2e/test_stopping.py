"""Stopping saves first and ends in time, whatever a room, the disk or the log is doing."""

import fcntl
import os
import signal
import subprocess

from programs import BIN, run, wait_for
from troubled import PROGRAM, TroubledCase


class Stopping(TroubledCase):
    def saving_server(self, *flags):
        return self.server("--data-dir", self.data, "--save-seconds", 3600, *flags)

    def assert_saved_with_their_movers(self, *rooms):
        """Each in turn is opened as the main room of a copy of the folder."""
        for room in rooms:
            copy = self.folder / f"copy-of-{room}"
            copy.mkdir()
            (copy / "main.save").write_bytes((self.data / f"{room}.save").read_bytes())
            self.assertEqual(self.server("--data-dir", copy).rooms()["main"]["entities"], 3, room)

    def test_every_room_is_saved_although_one_never_ends_its_tick_and_two_their_teardown(self):
        server = self.saving_server("--threads", 2)
        saved = ["main", "lingering", "lingering-too", "other"]
        for room in [*saved, "stuck"]:
            self.player(server, room)
        self.begin("lingering")
        self.begin("stuck")
        self.wait_for_health(server, "a room's ticks have stopped")
        self.assertEqual(server.stop(), 1)
        self.assertIn("room stuck: it is still busy", server.log())
        self.assertIn("so the server stops without it", server.log())
        self.assert_saved_with_their_movers(*saved)

    def test_a_room_that_is_late_is_saved_too_and_none_is_torn_down_before_the_disk_has_them(self):
        server = self.saving_server("--threads", 1)
        for room in ("other", "stuck"):
            self.player(server, room)
        self.begin("stuck")
        self.wait_for_health(server, "a room's ticks have stopped")
        self.begin("disk")
        server.process.terminate()
        server.wait_for_log("stopping")
        self.end("stuck")
        server.wait_for_log("the disk has not answered")
        self.assertNotIn("torn down", server.output())
        self.end("disk")
        self.assertEqual(server.process.wait(30), 0)
        self.assertEqual(server.output().count("torn down"), 3)
        self.assert_saved_with_their_movers("other", "stuck")

    def test_the_rooms_are_saved_as_the_grace_time_begins(self):
        server = self.saving_server("--grace-seconds", 600)
        self.player(server, "main")
        server.process.terminate()
        wait_for(lambda: server.metrics()["tickflock_saves_total"] == 2, "a save")
        server.stop(signal.SIGKILL)
        self.assert_saved_with_their_movers("main")

    def test_other_signals_do_not_end_it(self):
        server = self.saving_server()
        bots = self.player(server, "main")
        for how in (signal.SIGUSR1, signal.SIGUSR2, signal.SIGHUP):
            server.process.send_signal(how)
        server.wait_for_log(f"reloaded .* fingerprint {server.fingerprint}")
        self.assertEqual(bots.stop(signal.SIGINT), 0)


class Deadline(TroubledCase):
    def start(self, *flags, **options):
        local = ["--bind", "127.0.0.1", "--port", "0", "--admin-port", "0", "--switches", self.folder]
        process = subprocess.Popen([BIN / PROGRAM, *local, "--data-dir", self.data, *flags], **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_it_saves_and_exits_0_while_nobody_reads_its_log(self):
        unread, log = os.pipe()
        self.addCleanup(os.close, unread)
        self.addCleanup(os.close, log)
        os.write(log, bytes(fcntl.fcntl(log, fcntl.F_GETPIPE_SZ)))
        ready = self.folder / "ready"
        process = self.start("--ready-file", ready, "--scatter", "7", "--record", self.folder / "recording", stderr=log)
        wait_for(ready.exists, "the start")
        process.terminate()
        self.assertEqual(process.wait(30), 0)
        self.server("--data-dir", self.data).wait_for_log("with 7 entities")
        self.assertNotIn("cut off", run(PROGRAM, "replay", self.folder / "recording").stdout)

    def test_it_ends_while_the_disk_hangs_whether_it_has_started_or_not(self):
        running = self.server("--data-dir", self.folder / "other")
        self.begin("disk")
        starting = self.start(stderr=subprocess.DEVNULL)
        wait_for((self.data / "server.identity.unfinished").exists, "the start to hang")
        for process in (running.process, starting):
            process.terminate()
        self.assertEqual([process.wait(30) for process in (running.process, starting)], [1, 1])
        self.assertIn("the disk has not answered", running.log())
