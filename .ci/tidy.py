"""Runs clang-tidy on every file of a finished build, skipping those that passed before with the same inputs."""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tickflock" / "tidy"
TIDY = "clang-tidy-19"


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


def check(build: Path, version: bytes, entry: dict[str, str], inputs: list[Path]) -> bool:
    source = Path(entry["file"])
    key = hashlib.sha256(version + entry["command"].replace(str(ROOT), "").encode())
    settings = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    for path in inputs + [path for path in settings if path.exists()]:
        key.update(digest(path))
    passed = CACHE / key.hexdigest()
    if inputs and passed.exists():
        return True
    command = [TIDY, "-p", str(build), "--quiet", "--extra-arg=-Wno-error", "--extra-arg=-w", str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        passed.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    CACHE.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"]).splitlines()[0]
    inputs = dependencies(build)
    entries = json.loads((build / "compile_commands.json").read_text())
    ours = {entry["file"]: entry for entry in entries if not Path(entry["file"]).is_relative_to(build)}

    def check_entry(entry: dict[str, str]) -> bool:
        return check(build, version, entry, inputs.get(entry["command"].split(" -o ")[1].split()[0], []))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check_entry, ours.values()))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
