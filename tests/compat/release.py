"""The released commit, built from git history and kept in the user's cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from programs import ROOT  # noqa: E402

COMMIT = "f01eb6d7287d654499a913828f37eb97d4d34c07"
FOLDER = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tickflock" / "releases" / COMMIT[:7]
# What the release installs, with its own build of the pickups game beside its programs.
PREFIX = FOLDER / "installed"
BIN = PREFIX / "bin"
PICKUPS = PREFIX / "share/tickflock/examples/pickups"
PICKUPS_PROGRAMS = ["pickups-server", "pickups-bots", "pickups-client"]


def in_history():
    probe = ["git", "-C", ROOT, "cat-file", "-e", f"{COMMIT}^{{commit}}"]
    return subprocess.run(probe, capture_output=True).returncode == 0


def require():
    """For a benchmark, which cannot do without it."""
    if not in_history():
        sys.exit(f"this checkout has no git history with the release {COMMIT[:7]}")
    build()


def build():
    """Does nothing if the cache has a whole build. It is optimised as ./dev's is, so that the two can be compared."""
    finished, source = FOLDER / "finished", FOLDER / "source"
    if finished.exists():
        return
    print(f"compat: building the release {COMMIT[:7]} in {FOLDER}, once", file=sys.stderr, flush=True)
    shutil.rmtree(FOLDER, ignore_errors=True)
    source.mkdir(parents=True)
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", COMMIT])
    subprocess.run(["tar", "--extract", "--directory", source], input=archive, check=True)

    def call(*command):
        environment = {**os.environ, "CCACHE_BASEDIR": str(source)}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        result = subprocess.run(list(map(str, command)), cwd=source, env=environment, **options)
        if result.returncode != 0:
            sys.exit(f"{result.stdout[-6000:]}\ncompat: the release does not build")

    # A newer compiler may warn of what the release's did not.
    call("cmake", "--preset", "release", "-DTICKFLOCK_VIEWER=OFF", "-DTICKFLOCK_WARNINGS_AS_ERRORS=OFF")
    targets = ["tickflock-server", "tickflock-bots", "tickflock_testing", *PICKUPS_PROGRAMS]
    call("cmake", "--build", "build", "--parallel", len(os.sched_getaffinity(0)), "--target", *targets)
    call("cmake", "--install", "build", "--prefix", PREFIX)
    for program in PICKUPS_PROGRAMS:
        shutil.copy(source / "build/bin" / program, BIN)
    shutil.rmtree(source)
    finished.touch()
