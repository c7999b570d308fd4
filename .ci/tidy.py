"""Runs clang-tidy on every target of a finished build, skipping those that passed before with the same inputs.

A target's sources are checked as one file that includes them all, since most of the time goes on libraries' headers.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tickflock" / "tidy"
TIDY = "clang-tidy-22"
SETTINGS = ROOT / ".clang-tidy"
# Each contestant of a benchmark has the same names, so these files are checked one by one.
BENCHMARKS = ROOT / "tests" / "bench"


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def dependencies(build: Path) -> dict[str, list[Path]]:
    """What each object file was compiled from, as Ninja recorded it."""
    found: dict[str, list[Path]] = {}
    current: list[Path] = []
    for line in subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True).splitlines():
        if line.startswith(" "):
            current.append(build / line.strip())
        elif line:
            current = found.setdefault(line.split(":")[0], [])
    return found


@dataclass
class Target:
    name: str
    flags: tuple[str, ...]
    sources: list[Path] = field(default_factory=list)
    inputs: set[Path] = field(default_factory=set)


def sources_in(compiled: Path) -> list[Path]:
    """A unity file, which CMake writes to compile several sources as one, stands for those sources."""
    if compiled.parent.name != "Unity":
        return [compiled]
    return [Path(name) for name in re.findall(r'#include "(.+)"', compiled.read_text())]


def targets(build: Path) -> list[Target]:
    """Our own sources, gathered by their target and flags. The largest come first, so that the cores end together."""
    inputs = dependencies(build)
    found: dict[tuple[str, tuple[str, ...]], Target] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiled = Path(entry["file"])
        sources = [source for source in sources_in(compiled) if not source.is_relative_to(build)]
        if not sources:
            continue
        _compiler, *flags, _o, output, _c, _source = shlex.split(entry["command"])
        key = (output if compiled.parent == BENCHMARKS else output.split(".dir/")[0], tuple(flags))
        target = found.setdefault(key, Target(*key))
        target.sources += sources
        target.inputs.update(sources, set(inputs[output]) - {compiled})
    return sorted(found.values(), key=lambda target: -len(target.sources))


def check(build: Path, version: bytes, target: Target) -> bool:
    key = hashlib.sha256(version + " ".join(target.flags).replace(str(ROOT), "").encode())
    for path in [*sorted(target.inputs), SETTINGS]:
        key.update(digest(path))
    passed = CACHE / key.hexdigest()
    if passed.exists():
        return True
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as whole:
        whole.writelines(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n' for source in target.sources)
        whole.flush()
        command = [TIDY, f"--config-file={SETTINGS}", "--quiet", whole.name, "--", *target.flags, "-Wno-error", "-w"]
        result = subprocess.run(command, cwd=build, capture_output=True, text=True)
    if result.returncode == 0:
        passed.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    CACHE.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"]).splitlines()[0]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(functools.partial(check, build, version), targets(build)))
    print(f"clang-tidy: {results.count(False)} of {len(results)} targets have findings")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
