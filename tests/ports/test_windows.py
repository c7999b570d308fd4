"""What ./dev windows builds, under Wine and against servers for Linux."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from programs import ROOT, Process, Server, run
from wine import KIT, PORTS, WINE, start_wine, stop_wine

BOTS = KIT / "bin/tickflock-bots.exe"


def describe(library):
    return subprocess.check_output(["x86_64-w64-mingw32-objdump", "--private-headers", library], text=True)


class Windows(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.addClassCleanup(stop_wine)
        start_wine()

    def play(self, url, *flags, program=BOTS):
        with Process(["wine", program, "--connect", url, "--json", "--quiet", *flags], WINE) as bots:
            self.assertIn(bots.process.wait(180), (0, 1), bots.log())
            return {**bots.report(), "status": bots.process.returncode}

    def test_the_bots_converge_on_a_bad_link(self):
        with Server() as server:
            for scheme in ("udp", "ws"):
                report = self.play(server.url(scheme), "--bots", 20, "--seconds", 3, "--loss", 10, "--latency", 30)
                self.assertTrue(report["status"] == 0 and report["converged"] and report["updates"] > 0, report)

    def test_a_token_goes_only_to_a_verified_server_and_a_path_may_have_any_letters(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        secret, token = folder / "secret", folder / "жетон é.txt"
        secret.write_text("a secret that only this one test ever uses")
        token.write_text(
            run("tickflock-server", "token", "--join-secret-file", secret, "--player", "ada").stdout, encoding="utf-16"
        )
        flags = ["--bots", 1, "--seconds", 0.5, "--token-file", f"Z:{token}"]
        with Server("--join-secret-file", secret) as server:
            self.assertEqual(self.play(server.url(), *flags, "--fingerprint", server.fingerprint)["status"], 0)
            self.assertIn("was sent no token", self.play(server.url(), *flags)["failures"][0])

    def test_a_closed_port_is_named(self):
        with Server() as server:
            pass
        self.assertIn("nothing is listening", self.play(server.url(), "--bots", 1)["failures"][0])

    def test_the_arenas_bots_hit_where_they_aim(self):
        with Server("--database", ":memory:", program="arena-server") as server:
            report = self.play(server.url(), "--duel", "--latency", 50, program=PORTS / "windows-arena/arena-bots.exe")
        self.assertTrue(report["status"] == 0 and report["hit_share"] > 0.8, report)

    def test_the_dlls_export_the_c_api_alone_and_need_nothing_of_mingw(self):
        declared = re.findall(r"^\w.*\b(tickflock_\w+)\(", (KIT / "include/tickflock.h").read_text(), re.M)
        for library in (KIT / "bin/tickflock.dll", PORTS / "windows-arena/arena_native_client/tickflock.dll"):
            headers = describe(library)
            names = headers.split("[Ordinal/Name Pointer] Table")[1].split("\n\n")[0]
            self.assertEqual(sorted(re.findall(r"\] (\S+)", names)), sorted(declared))
            self.assertEqual(sorted(re.findall(r"DLL Name: (lib\w+)", headers)), ["libcrypto", "libssl"])

    def test_the_public_headers_compile_after_those_of_windows(self):
        headers = ["windows.h", *(path.relative_to(KIT / "include") for path in KIT.glob("include/tickflock/*.hpp"))]
        command = ["x86_64-w64-mingw32-g++-posix", "-std=c++20", "-fsyntax-only", "-I", KIT / "include", "-xc++", "-"]
        source = "".join(f"#include <{header}>\n" for header in headers)
        result = subprocess.run(command, input=source, capture_output=True, text=True)
        self.assertIn("tickflock/scene.hpp", source)
        self.assertEqual(result.stderr, "")

    def test_the_linter_passes_the_files_that_only_windows_compiles(self):
        files = [*(ROOT / "server/os/windows").glob("*.cpp"), ROOT / "client-sim/c/stay_loaded.cpp"]
        (cpp_headers,) = Path("/usr/lib/gcc/x86_64-w64-mingw32").glob("*-posix/include/c++")
        headers = [cpp_headers, cpp_headers / "x86_64-w64-mingw32", PORTS / "windows/debian-headers", KIT / "include"]
        flags = ["--target=x86_64-w64-mingw32", "-std=c++20", f"-I{ROOT}", *(f"-isystem{path}" for path in headers)]
        result = subprocess.run(["clang-tidy-22", "--quiet", *files, "--", *flags], capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stdout), (0, ""))
