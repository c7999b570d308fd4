"""Builds a user's CMake project outside the checkout."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from programs import ROOT, Server


class ProjectCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.environment = {**os.environ, "CCACHE_BASEDIR": str(cls.folder), "CMAKE_GENERATOR": "Unix Makefiles"}
        if shutil.which("ccache"):
            cls.environment["CMAKE_CXX_COMPILER_LAUNCHER"] = "ccache"

    @classmethod
    def attempt(cls, *command, cwd=None):
        """Returns the status and all the output."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 840}
        result = subprocess.run(list(map(str, command)), cwd=cwd or cls.folder, env=cls.environment, **options)
        return result.returncode, result.stdout

    @classmethod
    def call(cls, *command, cwd=None):
        status, output = cls.attempt(*command, cwd=cwd)
        if status != 0:
            raise AssertionError(f"{command} ended with {status}:\n{output[-6000:]}")
        return output

    def build(self, project, *options, targets=("all",)):
        self.call("cmake", "-B", "build", *options, cwd=project)
        self.call("cmake", "--build", "build", "--parallel", len(os.sched_getaffinity(0)), "-t", *targets, cwd=project)
        return project / "build"

    def ecs_project(self, name, find):
        """The ECS's hello world, as a project that gets Tickflock with these lines."""
        project = self.folder / name
        project.mkdir()
        shutil.copy(ROOT / "tests/server/ecs/examples/hello_world.cpp", project)
        (project / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.25)\nproject(hello CXX)\n{find}\n"
            "add_executable(hello hello_world.cpp)\ntarget_link_libraries(hello tickflock::ecs)\n"
        )
        return project

    def assert_plays(self, server, bots, *flags):
        with Server(*flags, program=server) as running:
            report = running.play("--bots", 4, "--seconds", 1, program=bots)
            self.assertTrue(report["converged"] and report["updates"] > 0, report)
            self.assertIn("Inspector", running.admin("/")[1].title())
            return running.log()
