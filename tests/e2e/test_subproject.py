"""FetchContent and add_subdirectory, from a git repository of the sources as they are now."""

import shutil

from programs import ROOT, Server
from projects import ProjectCase

# Halves the time. The main build compiles the same files one by one.
AS_ONE_FILE = ["-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"]


class Subproject(ProjectCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.repository = cls.folder / "tickflock"
        left_out = shutil.ignore_patterns(".git", "build", "node_modules")
        shutil.copytree(ROOT, cls.repository, ignore=left_out)
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgSign=false"]
        for command in (["init", "--initial-branch=main"], ["add", "."], [*author, "commit", "--message=Sources"]):
            cls.call("git", *command, cwd=cls.repository)

    def test_a_game_that_fetches_the_engine_plays(self):
        game = shutil.copytree(ROOT / "examples/pickups", self.folder / "game")
        fetch = (
            "include(FetchContent)\n"
            f"FetchContent_Declare(tickflock GIT_REPOSITORY {self.repository.as_uri()} GIT_TAG main)\n"
            "FetchContent_MakeAvailable(tickflock)\n"
        )
        lists = game / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("find_package(tickflock REQUIRED)", fetch))
        build = self.build(
            game, *AS_ONE_FILE, "-DTICKFLOCK_WASM_CXX=/no/clang", targets=["pickups-server", "pickups-bots"]
        )
        self.assert_plays(build / "pickups-server", build / "pickups-bots")
        self.assertEqual(self.call("git", "status", "--short", "--ignored", cwd=build / "_deps/tickflock-src"), "")

    def test_a_project_that_adds_the_folder_builds_only_what_it_links(self):
        build = self.build(self.ecs_project("ecs", f"add_subdirectory({self.repository} tickflock)"))
        self.assertEqual(self.call(build / "hello"), "hello world\n")
        self.assertEqual([path.name for path in build.rglob("*.a")], ["libtickflock_ecs.a"])

    def test_the_client_libraries_build_and_install_without_the_servers_tools(self):
        absent = [
            f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("prometheus-cpp", "cpp-jwt", "spdlog", "CLI11")
        ]
        options = ["-DTICKFLOCK_SERVER=OFF", "-DCMAKE_BUILD_TYPE=None", *absent, *AS_ONE_FILE]
        build = self.build(shutil.copytree(self.repository, self.folder / "clients"), *options)
        self.assertNotRegex((build / "CMakeCache.txt").read_text(), "TICKFLOCK_(NPM|NODE|WASM)")
        self.call("cmake", "--install", build, "--prefix", self.folder / "prefix")
        project = shutil.copytree(ROOT / "examples/c-client", self.folder / "c-client")
        client = self.build(project, f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}", *absent) / "c-client"
        with Server() as server:
            self.assertIn("you left", self.call(client, server.url()))
