"""The C# client under .NET: on Linux, and on Windows under Wine. It is built from the package, as a user's game is."""

import functools
import os
import shutil
import subprocess
import unittest

from csharp import BUILD, TESTS, Scenarios
from namespaces import Hosts
from programs import Server
from wine import KIT, PORTS, WINE, start_wine, stop_wine

WORK = PORTS / "csharp"
DOTNET = {
    "DOTNET_CLI_HOME": str(WORK),
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_ROLL_FORWARD": "Major",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}
PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType> <TargetFramework>net8.0</TargetFramework> <UseAppHost>false</UseAppHost>
  </PropertyGroup>
  <ItemGroup><ProjectReference Include="../com.tickflock.client/Dotnet~/Tickflock.Client.csproj" /></ItemGroup>
</Project>"""
# .NET's own linter, for the package.
ANALYZERS = """<Project><PropertyGroup>
  <EnableNETAnalyzers>true</EnableNETAnalyzers> <AnalysisLevel>8-recommended</AnalysisLevel>
  <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
</PropertyGroup></Project>"""


@functools.cache
def build():
    """Leaves the tests in WORK/plain, and in WORK/arena with the arena's libraries in place of the plain ones."""
    shutil.rmtree(WORK, ignore_errors=True)
    package = shutil.copytree(KIT / "share/tickflock/com.tickflock.client", WORK / "com.tickflock.client")
    (package / "Directory.Build.props").write_text(ANALYZERS)
    (WORK / "tests").mkdir()
    (WORK / "tests/tests.csproj").write_text(PROJECT)
    for index, source in enumerate(path for path in TESTS if path.name != "Domains.cs"):
        shutil.copy(source, WORK / f"tests/{index}-{source.name}")
    offline = ["--source", WORK / "tests", "--disable-build-servers", "-p:NuGetAudit=false"]
    command = [
        PORTS / "dotnet/lib/dotnet/dotnet",
        "build",
        "tests",
        "--configuration=Release",
        "--output=plain",
        *offline,
    ]
    result = subprocess.run(command, cwd=WORK, env={**os.environ, **DOTNET}, capture_output=True, text=True)
    if result.returncode != 0:
        raise AssertionError(result.stdout + result.stderr)
    arena = shutil.copytree(WORK / "plain", WORK / "arena")
    shutil.copy(BUILD / "examples/arena/arena_native_client/libtickflock.so", arena)
    shutil.copy(PORTS / "windows-arena/arena_native_client/tickflock.dll", arena)


class OnLinux(Scenarios, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        build()

    def command(self, arguments, with_arena):
        program = WORK / ("arena" if with_arena else "plain") / "tests.dll"
        return [PORTS / "dotnet/lib/dotnet/dotnet", program, *arguments], DOTNET


class OnWindows(Scenarios, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        build()
        cls.addClassCleanup(stop_wine)
        start_wine()

    def command(self, arguments, with_arena):
        """With no WINEPATH, so that the package has to bring all that it needs."""
        (dotnet,) = (PORTS / "dotnet-windows").rglob("dotnet.exe")
        program = WORK / ("arena" if with_arena else "plain") / "tests.dll"
        return ["wine", dotnet, f"Z:{program}", *arguments], {**DOTNET, **WINE, "WINEPATH": ""}

    def test_a_server_is_found_by_asking_the_lan(self):
        stop_wine()
        with Hosts("server", "player") as hosts:
            self.addCleanup(stop_wine)
            hosts.wire("server", "10.77.0.1", "player", "10.77.0.2")
            with Server("--name", "Zoë", "--bind", "0.0.0.0", prefix=hosts.inside("server")) as server:
                with self.start("Movers.TheServerIsFound", server.port, hosts.inside("player")) as client:
                    self.assert_passed(client)
