"""The inspector's routes, its edits, and replay --serve, as a script meets them."""

import json
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlencode

from programs import ROOT, Server, run, wait_for

MAIN = "/api/rooms/main"


def post(server, path, **query):
    status, body = server.admin(f"{path}?{urlencode(query)}", method="POST")
    return status, json.loads(body)


def entities(server, room=MAIN):
    return server.json(f"{room}/entities?limit=1000")["entities"]


def serve(file, *flags):
    return Server(*flags, command=("replay", file, "--serve"))


def seek(server, tick, room=MAIN):
    for action in ("pause", f"seek?tick={tick}"):
        server.json(f"{room}/{action}", method="POST")
    return wait_for(lambda: (now := server.json(room))["recording"]["seeking"] is None and now, "the seek")["tick"]


class WithRecording(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.recording = self.folder / "play.recording"

    def assert_refused(self, answer, status, pattern):
        self.assertEqual(answer[0], status, answer)
        self.assertRegex(answer[1]["error"], pattern)


class Map(unittest.TestCase):
    def test_it_has_the_entities_of_an_area_and_counts_them_when_they_are_many(self):
        with Server("--scatter", 5000, "--world-size", 1024) as server:
            whole = server.json(f"{MAIN}/map?min_x=-512&min_y=-512&max_x=512&max_y=512")
            self.assertEqual((whole["in_area"], sum(whole["density"]["counts"]), whole["points"]), (5000, 5000, []))
            part = server.json(f"{MAIN}/map?min_x=0&min_y=0&max_x=100&max_y=100")
            query = urlencode({"search": "Position.x >= 0, Position.x <= 100, Position.y >= 0, Position.y <= 100"})
            found = server.json(f"{MAIN}/entities?limit=1000&{query}")["entities"]
            self.assertGreater(len(found), 0)
            self.assertEqual(sorted(point[0] for point in part["points"]), sorted(entity["id"] for entity in found))

    def test_an_area_that_is_none_is_refused(self):
        with Server() as server:
            for area in ("min_x=nan", "min_x=1e30", "min_x=2&max_x=1&min_y=0&max_y=1", "player=ada"):
                with self.subTest(area):
                    self.assertEqual(server.admin(f"{MAIN}/map?{area}")[0], 400)


class Edits(WithRecording):
    def test_they_need_the_flag(self):
        with Server("--scatter", 1) as server:
            entity = f"{MAIN}/entities/{entities(server)[0]['id']}"
            self.assert_refused(post(server, f"{entity}/set", field="Position.x", value=1), 403, "--allow-edits")
            self.assert_refused(post(server, f"{entity}/destroy"), 403, "--allow-edits")
            self.assertEqual(len(entities(server)), 1)

    def test_each_mistake_is_named_and_changes_nothing(self):
        with Server("--scatter", 1, "--allow-edits") as server:
            before = entities(server)
            entity = f"{MAIN}/entities/{before[0]['id']}"
            for field, value, status, pattern in [
                ("Position", 1, 400, "such as Position.x"),
                ("Place.x", 1, 400, "no component is named Place"),
                ("Position.z", 1, 400, "Position has no field z"),
                ("Position.x", "far", 400, "Position.x"),
                ("Position.x", "nan", 400, "Position.x"),
                ("Move.x", 1, 409, "has no Move"),
            ]:
                with self.subTest(f"{field} = {value}"):
                    self.assert_refused(post(server, f"{entity}/set", field=field, value=value), status, pattern)
            self.assert_refused(post(server, f"{MAIN}/entities/99/destroy"), 404, "no such entity")
            self.assert_refused(post(server, f"{entity}/destroy", life="another"), 410, "has ended")
            self.assertEqual(entities(server), before)

    def test_only_so_many_wait_in_a_paused_room(self):
        with Server("--scatter", 1, "--allow-edits") as server:
            edit = f"{MAIN}/entities/{entities(server)[0]['id']}/set"
            post(server, f"{MAIN}/pause")
            statuses = [post(server, edit, field="Position.x", value=x / 16)[0] for x in range(257)]
            self.assertEqual(statuses, [200] * 256 + [429])
            post(server, f"{MAIN}/step")
            wait_for(lambda: entities(server)[0]["components"]["Position"]["x"] == 255 / 16, "the last edit")

    def test_an_edited_room_replays_exactly(self):
        with Server("--allow-edits", "--record", self.recording) as server:
            with server.bots("--bots", 2, "--movers", 5, "--seconds", 3) as bots:
                first, second, *_ = wait_for(lambda: len(found := entities(server)) == 10 and found, "the movers")
                post(server, f"{MAIN}/entities/{first['id']}/set", field="Sprite.name", value="Zoë")
                tick = post(server, f"{MAIN}/entities/{second['id']}/destroy")[1]["tick"]
                self.assertTrue(bots.report()["converged"], bots.log())
        self.assertRegex(run("tickflock-server", "replay", self.recording).stdout, r"^All \d+ checksums match")
        with serve(self.recording) as replay:
            seek(replay, tick)
            self.assertIn({"destroys": second["id"]}, [i["values"] for i in replay.json(MAIN)["recording"]["inputs"]])
            self.assertEqual(len(entities(replay)), 9)

    def test_the_golden_recording_has_its_edits(self):
        with serve(ROOT / "tests" / "golden" / "format-2" / "movers.recording") as replay:
            replay.wait_for_log("it matches its recording")
            seek(replay, replay.json(MAIN)["recording"]["last_tick"])
            sprites = [entity["components"]["Sprite"]["name"] for entity in entities(replay)]
            self.assertEqual(sprites, ["Edited", "Sprite"])


class Watching(WithRecording):
    def record(self, *bot_flags):
        """Gives the entities of `main` at some ticks."""
        seen = {}
        with Server("--record", self.recording) as server, server.bots("--seconds", 600, *bot_flags) as bots:
            bots.wait_for_log("playing")
            for _ in range(4):
                later = server.json(MAIN)["tick"] + 10
                wait_for(lambda: server.json(MAIN)["tick"] > later, "some ticks")
                page = server.json(f"{MAIN}/entities?limit=1000")
                seen[page["tick"]] = page["entities"]
        return seen

    def test_a_seek_either_way_gives_the_world_of_that_tick_and_spectators_get_it_too(self):
        seen = self.record("--bots", 3)
        with serve(self.recording, "--max-clients-per-address", 4) as replay:
            post(replay, f"{MAIN}/speed", times=0.1)
            flags = ["--bots", 2, "--movers", 0, "--seconds", 600]
            watchers = [self.enterContext(replay.bots(*flags, url=replay.url(scheme))) for scheme in ("udp", "ws")]
            for bots in watchers:
                bots.wait_for_log("playing")
            for tick in [*reversed(seen), *seen]:
                self.assertEqual((seek(replay, tick), entities(replay)), (tick, seen[tick]))
                wait_for(lambda: replay.json(MAIN)["clients"] == 4, "the spectators")
            self.assertEqual([bots.process.poll() for bots in watchers], [None, None])
            self.assertIn("address", replay.play("--bots", 1)["log"], "they still count towards the limit")

    def test_each_recorded_room_can_be_watched(self):
        self.record("--bots", 4, "--rooms", 2)
        with serve(self.recording) as replay:
            self.assertEqual(set(replay.rooms()), {"main", "room-1", "room-2"})
            room = "/api/rooms/room-2"
            wait_for(lambda: replay.admin(room)[0] == 200, "the room to open")
            seek(replay, replay.json(room)["recording"]["last_tick"] - 1, room)
            self.assertEqual(len(entities(replay, room)), 20)
            self.assertIn("it has no room other", replay.play("--bots", 1, url=replay.url(room="other"))["log"])

    def test_what_cannot_be_done_to_a_recording_is_named(self):
        with serve(ROOT / "tests" / "golden" / "format-1" / "movers.recording") as replay:
            self.assert_refused(post(replay, f"{MAIN}/seek", tick=10**9), 400, "tick")
            self.assert_refused(post(replay, f"{MAIN}/speed", times=0), 400, "times")
            self.assert_refused(post(replay, f"{MAIN}/entities/1/destroy"), 403, "a recording cannot be edited")
        with Server() as live:
            self.assert_refused(post(live, f"{MAIN}/seek", tick=0), 409, "only a recording")

    def test_a_file_that_is_no_recording_is_refused_by_name(self):
        self.recording.write_text("notes")
        result = run("tickflock-server", "replay", self.recording, "--serve", "--bind", "127.0.0.1", "--port", 0)
        self.assertEqual(result.returncode, 1)
        self.assertIn("play.recording", result.stderr)
