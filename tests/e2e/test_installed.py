"""`cmake --install` and the .deb, used from elsewhere."""

import json
import re
import shutil

from programs import BIN, ROOT, Server, fetch
from projects import ProjectCase

BUILD = BIN.parent


class Installed(ProjectCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.call("cmake", "--install", BUILD, "--prefix", cls.folder / "before-moving")
        cls.prefix = (cls.folder / "before-moving").rename(cls.folder / "moved here")
        cls.find = f"-DCMAKE_PREFIX_PATH={cls.prefix}"

    def files(self, prefix):
        return {path.relative_to(prefix) for path in prefix.rglob("*") if path.is_file()}

    def test_nothing_installed_names_the_checkout(self):
        files = self.files(self.prefix)
        self.assertGreater(len(files), 50)
        self.assertEqual([name for name in files if f"{ROOT}/".encode() in (self.prefix / name).read_bytes()], [])

    def test_the_example_game_builds_plays_and_opens_its_save_after_it_has_grown(self):
        game = shutil.copytree(self.prefix / "share/tickflock/examples/pickups", self.folder / "game")
        build = self.build(game, self.find)
        self.call("ctest", "--no-tests=error", cwd=build)
        programs = [build / "pickups-server", build / "pickups-bots"]
        self.assert_plays(*programs, "--data-dir", game / "data", "--record", game / "recording")
        with Server("--world-size", 1, "--goal", 1, program=programs[0]) as server:
            self.assertRegex(self.call(build / "pickups-client", server.url()), r"^Ada won round 1\n(.*\n)*you left\n$")

        schema = game / "pickups.fbs"
        grown = schema.read_text().replace("points: uint;", "points: uint; wins: ubyte = 9;")
        schema.write_text(grown.replace("namespace", 'include "more/hats.fbs"; namespace'))
        hats = game / "more" / "hats.fbs"
        hats.parent.mkdir()
        hats.write_text('include "tickflock.fbs"; namespace pickups; table Hat (component) { colour: string; }')
        self.build(game, targets=["pickups-server"])
        self.assertIn("restored at tick", self.assert_plays(*programs, "--data-dir", game / "data"))
        self.assertIn("checksums match", self.call(programs[0], "replay", game / "recording"))

        hats.write_text(hats.read_text() + "\ntable Bag (component) { size: int (max_items: 2); }")
        status, output = self.attempt("cmake", "--build", build)
        self.assertNotEqual(status, 0)
        self.assertIn(f"{hats.name}:2: error: Bag.size: (max_items) applies only to a list", output)

    def test_the_arena_builds_with_its_shared_systems_in_its_page(self):
        game = shutil.copytree(self.prefix / "share/tickflock/examples/arena", self.folder / "arena")
        build = self.build(game, self.find, targets=["arena-server"])
        with Server(program=build / "arena-server") as server:
            self.assertIn("<title>Arena</title>", fetch(server.url("http"))[1])
        self.assertEqual(self.why_not_predicting(build / "page/tickflock.mjs"), "the client has not joined")
        plain = self.prefix / "share/tickflock/tickflock.mjs"
        self.assertEqual(self.why_not_predicting(plain), "this client has no shared systems")

    def why_not_predicting(self, module):
        script = """
            const { Client } = await import(process.argv[1]);
            const { webcrypto: crypto } = await import("node:crypto");
            const WebSocket = class extends EventTarget { close() {} };
            const client = new Client("ws://127.0.0.1:1", { scene: true, crypto, WebSocket });
            process.stdout.write(client.whyNotPredicting());
            client.close();
        """
        return self.call("node", "--input-type=module", "--eval", script, module.as_uri())

    def test_a_new_game_is_named_after_its_folder_and_a_name_that_cannot_build_is_refused(self):
        new = self.prefix / "bin/tickflock-new"
        self.assertIn("cd games/Space\\ Race-2\n", self.call(new, "games/Space Race-2"))
        game = self.folder / "games/Space Race-2"
        self.assertIn("namespace space_race_2;", (game / "space_race_2.fbs").read_text())
        self.assertEqual(self.attempt("grep", "--recursive", "starter", game), (1, ""))
        refusals = {
            "Space Race-2": "is there already",
            "2048": "a letter and",
            "żubr": "in ASCII",
            "a\nb": "a letter and",
        }
        refusals |= dict.fromkeys(["class", "time", "game", "painter", "tickflock", "signal"], "is taken")
        refusals["C#/coins"] = "CMake cannot build in"
        for name, reason in refusals.items():
            status, output = self.attempt(new, f"games/{name}")
            self.assertEqual((status, reason in output), (2, True), f"{name}: {output}")
        self.assertEqual(list(game.parent.iterdir()), [game])

    def test_the_unity_package_has_a_meta_file_of_its_own_for_each_asset(self):
        package = self.prefix / "share/tickflock/com.tickflock.client"
        seen = [path for path in package.rglob("*") if not path.relative_to(package).parts[0].endswith("~")]
        metas = {path for path in seen if path.suffix == ".meta"}
        self.assertEqual(metas, {path.with_name(f"{path.name}.meta") for path in set(seen) - metas})
        ids = {re.search(r"^guid: ([0-9a-f]{32})$", meta.read_text(), re.M)[1] for meta in metas}
        self.assertEqual(len(ids), len(metas))
        self.assertIn("Standalone: Linux64", (package / "Plugins/Linux/libtickflock.so.meta").read_text())
        (sample,) = json.loads((package / "package.json").read_text())["samples"]
        self.assertLessEqual(
            {"movers.cs", "Sprite.png", "Sprite2.png"}, {p.name for p in (package / sample["path"]).rglob("*")}
        )

    def test_the_ecs_alone_needs_no_other_library(self):
        project = self.ecs_project("ecs", "find_package(tickflock 0.1 REQUIRED COMPONENTS ecs)")
        build = self.build(project, self.find, "-DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON")
        self.assertEqual(self.call(build / "hello"), "hello world\n")

    def test_the_client_goes_into_a_shared_library(self):
        project = self.folder / "plugin"
        project.mkdir()
        (project / "plugin.cpp").write_text(
            "#include <tickflock/client.hpp>\n#include <tickflock/network.hpp>\n"
            'void play(tickflock::Network& network) { tickflock::Client(network.endpoint("")).update({}); }\n'
        )
        (project / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.25)\nproject(plugin CXX)\nfind_package(tickflock REQUIRED)\n"
            "add_library(plugin SHARED plugin.cpp)\ntarget_link_libraries(plugin tickflock::client -Wl,-z,defs)\n"
        )
        self.assertTrue((self.build(project, self.find) / "libplugin.so").exists())

    def test_a_c_program_plays_through_the_shared_library_which_exports_only_its_own_names(self):
        project = shutil.copytree(self.prefix / "share/tickflock/examples/c-client", self.folder / "c-client")
        build = self.build(project, self.find, "-DCMAKE_C_FLAGS=-std=c11 -pedantic -Wall -Wextra -Werror")
        with Server() as server:
            self.assertEqual(self.call(build / "c-client", server.url()), "row 0: x = 1.5\nyou left\n")
        (library,) = self.prefix.glob("lib*/**/libtickflock.so")
        exported = self.call("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
        declared = re.findall(r"^\w.*\b(tickflock_\w+)\(", (self.prefix / "include/tickflock.h").read_text(), re.M)
        self.assertEqual(sorted(exported), sorted(declared))
        needed = set(re.findall(r"NEEDED +lib([a-z]+)", self.call("objdump", "--private-headers", library)))
        self.assertEqual(needed - {"c", "m", "gcc", "stdc"}, {"ssl", "crypto"})

    def test_every_public_header_compiles_without_the_engines_dependencies(self):
        headers = [path.relative_to(self.prefix / "include") for path in self.prefix.glob("include/tickflock/*.hpp")]
        (self.folder / "all.cpp").write_text("".join(f"#include <{header}>\n" for header in headers))
        included = self.call("g++", "-std=c++20", "-fsyntax-only", "-H", "-I", self.prefix / "include", "all.cpp")
        self.assertIn("tickflock/server.hpp", included)
        self.assertNotRegex(included, "include/(boost|flatbuffers|fmt|spdlog|openssl|nlohmann|CLI)/")

    def test_the_deb_holds_the_same_files_and_its_programs_play(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "package")
        (package,) = self.folder.glob("package/tickflock_*.deb")
        self.assertRegex(self.call("dpkg-deb", "--field", package, "Depends"), "flatbuffers-compiler.*libssl3")
        self.call("dpkg-deb", "--extract", package, "root")
        usr = self.folder / "root/usr"
        self.assertEqual(self.files(usr), self.files(self.prefix))
        self.assert_plays(usr / "bin/tickflock-server", usr / "bin/tickflock-bots")
        with Server(program=usr / "bin/tickflock-server") as server:
            self.assertIn("<canvas", fetch(f"http://127.0.0.1:{server.port}/")[1])
