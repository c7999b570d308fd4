"""The desktop viewer in a real window, and discovery on networks of the test's own."""

import colorsys
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from namespaces import Hosts
from programs import BIN, Process, Server, wait_for

WIDTH, HEIGHT = 1100, 720
PIXELS_A_UNIT = 0.9 * HEIGHT / 64
FIRST_PLAYER = [round(255 * part) for part in colorsys.hsv_to_rgb(0.381966, 0.65, 1)]


def pixel_of(x, y):
    return round(WIDTH / 2 + x * PIXELS_A_UNIT), round(HEIGHT / 2 - y * PIXELS_A_UNIT)


class Display(Process):
    """Its pixels are read from the file that it draws in, since a screenshot tool fails if a window goes meanwhile."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        screen = ["-screen", 0, f"{WIDTH}x{HEIGHT}x24", "-fbdir", self.folder.name, "-nocursor"]
        # It would otherwise reset whenever its last client leaves, and drop one that is just connecting.
        super().__init__(["Xvfb", "-displayfd", 1, *screen, "-nolisten", "tcp", "-noreset"])
        self.env = {"DISPLAY": ":" + wait_for(self.output, "Xvfb").strip(), "SDL_VIDEODRIVER": "x11"}

    def __exit__(self, *_):
        self.stop()
        super().__exit__()
        self.folder.cleanup()

    def click(self, button, pixel):
        steps = ["mousemove", *pixel, "sleep", 0.3, "mousedown", button, "sleep", 0.1, "mouseup", button]
        subprocess.run(["xdotool", *map(str, steps)], env={**os.environ, **self.env}, check=True)

    def colour(self, pixel):
        dump = Path(self.folder.name, "Xvfb_screen0").read_bytes()
        header = struct.unpack(">25I", dump[:100])
        start = header[0] + 12 * header[19] + pixel[1] * header[12] + pixel[0] * header[11] // 8
        return list(reversed(dump[start : start + 3]))

    def shows(self, pixel, colour):
        return all(abs(seen - wanted) < 12 for seen, wanted in zip(self.colour(pixel), colour))


class Viewer(unittest.TestCase):
    def test_clicks_reach_the_server_and_the_mover_is_drawn(self):
        ground = [18, 24, 38]
        with Display() as display, Server() as server:

            def movers():
                return [entity["components"] for entity in server.json("/api/rooms/main/entities")["entities"]]

            with Process([BIN / "tickflock-viewer", "--connect", server.url()], display.env) as viewer:
                wait_for(lambda: display.shows(pixel_of(-10, 6), ground), "the ground")
                display.click(3, pixel_of(-10, 6))
                position = wait_for(movers, "a mover")[0]["Position"]
                self.assertEqual((round(position["x"]), round(position["y"])), (-10, 6))
                wait_for(lambda: display.shows(pixel_of(-10, 6), FIRST_PLAYER), "the mover on screen")

                display.click(1, pixel_of(-2, 6))
                wait_for(lambda: movers()[0]["Sprite"]["name"] == "Sprite2", "its arrival")
                x = movers()[0]["Position"]["x"]
                self.assertAlmostEqual(x, -2, delta=0.5)
                # A Sprite2 has a hollow middle, and its nose now points along +x.
                wait_for(lambda: display.shows(pixel_of(x, 6), ground), "the hollow")
                wait_for(lambda: display.shows(pixel_of(x + 0.45, 6), FIRST_PLAYER), "the nose")
                self.assertTrue(display.shows(pixel_of(-10, 6), ground))

                self.assertEqual(viewer.stop(), 0)
            wait_for(lambda: not movers(), "the player to leave", 10)


class Discovery(unittest.TestCase):
    def test_servers_on_both_networks_are_found_unless_told_to_keep_quiet(self):
        with Hosts("player", "left", "right", "quiet") as hosts:
            for number, name in enumerate(("left", "right", "quiet")):
                hosts.wire("player", f"10.77.{number}.1", name, f"10.77.{number}.2")

            def serve(name, *flags):
                return Server("--bind", "", "--port", 7777, "--name", name, *flags, prefix=hosts.inside(name))

            with serve("left") as left, serve("right"), serve("quiet", "--no-discovery"):
                left.wait_for_log("play at http://10.77.0.2:7777/")
                listed = subprocess.check_output(
                    [*hosts.inside("player"), BIN / "tickflock-viewer", "--list"], text=True
                )
        self.assertEqual(
            listed.split("\n  main: 0 playing\n"),
            ["udp://10.77.0.2:7777  movers  left", "udp://10.77.1.2:7777  movers  right", ""],
        )
