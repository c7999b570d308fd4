"""The scenarios of tests/csharp against real servers, for any runtime."""

import tempfile
from pathlib import Path

from programs import BIN, ROOT, Process, Server, wait_for

BUILD = BIN.parent
RUNTIME = sorted((ROOT / "client-sim/csharp/Runtime").rglob("*.cs"))
SAMPLE = ROOT / "client-sim/csharp/Samples~/Movers"
GENERATED = [
    BUILD / "movers_schema/movers.cs",
    BUILD / "tests/bazaar_schema/bazaar.cs",
    BUILD / "tests/club_schema/club.cs",
    BUILD / "examples/arena/arena_schema/arena.cs",
]
TESTS = [*sorted((ROOT / "tests/csharp").glob("*.cs")), SAMPLE / "MoverGame.cs", *GENERATED]


class Scenarios:
    """For a TestCase that has command(arguments, with_arena), which returns what to run and its environment."""

    def start(self, scenario, address, prefix=()):
        command, environment = self.command([scenario, address], scenario.startswith("Arena."))
        return Process([*prefix, *command], environment)

    def assert_passed(self, program):
        status = program.process.wait(240)
        self.assertEqual((status, program.output().split()[-1:]), (0, ["passed"]), program.output() + program.log())
        return program.output()

    def play(self, scenario, program="tickflock-server", flags=()):
        with Server(*flags, program=program) as server, self.start(scenario, server.url()) as client:
            return self.assert_passed(client)

    def play_in_the_arena(self, scenario):
        return self.play(scenario, program="arena-server", flags=["--database", ":memory:"])

    def test_the_sample_plays_on_a_bad_link_across_a_restart(self):
        for scheme in ("udp", "ws"):
            data = ["--data-dir", Path(self.enterContext(tempfile.TemporaryDirectory()))]
            with self.subTest(scheme), Server(*data) as first:
                with self.start("Movers.TheSamplePlaysOnABadLinkAcrossARestart", first.url(scheme)) as client:
                    wait_for(lambda: client.output() or client.process.poll() is not None, "ten movers", 120)
                    first.stop()
                    with Server(*data, "--port", first.port):
                        self.assert_passed(client)

    def test_a_steady_frame_allocates_nothing(self):
        self.play("Movers.ASteadyFrameAllocatesNothing")

    def test_an_interpolator_draws_between_ticks(self):
        self.play("Movers.AnInterpolatorDrawsBetweenTicks")

    def test_each_mistake_is_named(self):
        self.play("Movers.EachMistakeIsNamed")

    def test_handlers_may_throw_join_anew_and_dispose(self):
        self.play("Movers.HandlersMayThrowJoinAnewAndDispose")

    def test_an_entity_means_nothing_in_another_world(self):
        self.play("Movers.AnEntityMeansNothingInAnotherWorld")

    def test_a_session_outlasts_its_client(self):
        self.play("Movers.ASessionOutlastsItsClient")

    def test_a_server_is_found_by_asking_its_host(self):
        with Server("--name", "Zoë") as server, self.start(
            "Movers.TheServerIsFound", f"{server.port}@127.0.0.1"
        ) as client:
            self.assert_passed(client)

    def test_every_kind_of_field_goes_there_and_back(self):
        self.play("Compounds.EveryKindOfFieldGoesThereAndBack", program="tickflock-bazaar-server")

    def test_what_cannot_be_sent_is_named(self):
        self.play("Compounds.WhatCannotBeSentIsNamed", program="tickflock-bazaar-server")

    def test_players_are_matched_listed_and_refused(self):
        self.play_in_the_arena("Arena.PlayersAreMatchedListedAndRefused")

    def test_the_arenas_prediction_needs_no_correction(self):
        print(self.play_in_the_arena("Arena.PredictionNeedsNoCorrection").splitlines()[0])
