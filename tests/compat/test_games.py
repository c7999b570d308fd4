"""A game written against the release, and the files that the release stored."""

import shutil
import signal

import release
from programs import BIN, Server, run, wait_for
from projects import ProjectCase


class ReleasedGames(ProjectCase):
    def assert_replays(self, server, recording):
        result = run(server, "replay", recording)
        self.assertRegex(result.stdout, r"^All [1-9]\d* checksums match: \d+ ticks and [1-9]\d* commands")
        self.assertEqual(result.returncode, 0)

    def assert_upgrades(self, game, old_server, new_server, *flags):
        """Stops the release under its playing bots, and carries on from its folder with today's server."""
        data, recording = self.folder / f"{game}-data", self.folder / f"{game}.recording"
        with Server("--data-dir", data, "--record", recording, *flags, program=old_server) as old:
            playing = ["--bots", 4, "--rooms", 2, "--seconds", 600, "--fingerprint", old.fingerprint]
            with old.bots(*playing, program=release.BIN / f"{game}-bots") as bots:
                wait_for(lambda: old.metrics()["tickflock_commands_total"] > 10, "some commands")
                old.json("/api/rooms/main/pause", method="POST")
                world = old.json("/api/rooms/main/entities?limit=1000")["entities"]
                self.assertEqual(old.stop(), 0)

                with Server("--data-dir", data, "--port", old.port, *flags, program=new_server) as new:
                    self.assertEqual(new.fingerprint, old.fingerprint)
                    self.assertGreater(len(world), 10)
                    self.assertEqual(new.json("/api/rooms/main/entities?limit=1000")["entities"], world)
                    wait_for(lambda: new.metrics()["tickflock_clients"] == 4, "the bots to resume")
                    self.assertEqual(bots.stop(signal.SIGINT), 0, bots.log())
                    report = bots.report()
        self.assertEqual((report["converged"], report["reconnects"], report["commands_lost"]), (True, 4, 0))
        self.assert_replays(new_server, recording)

    def test_the_mover_games_files_open_and_replay(self):
        self.assert_upgrades("tickflock", release.BIN / "tickflock-server", BIN / "tickflock-server", "--scatter", 300)

    def test_pickups_builds_unchanged_passes_its_test_and_opens_its_files(self):
        self.call("cmake", "--install", BIN.parent, "--prefix", self.folder / "today")
        game = shutil.copytree(release.PICKUPS, self.folder / "pickups")
        build = self.build(game, f"-DCMAKE_PREFIX_PATH={self.folder / 'today'}")
        self.call("ctest", "--no-tests=error", cwd=build)
        self.assert_plays(build / "pickups-server", build / "pickups-bots")
        self.assert_upgrades("pickups", release.BIN / "pickups-server", build / "pickups-server")
