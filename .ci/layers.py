"""Checks that every #include points down the layers, and that the folders which promise no I/O include none.

Usage: layers.py [ROOT]. docs/architecture.md says what each folder is for.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder, and those that it may use. It may also use whatever they may.
USES: dict[str, list[str]] = {
    "protocol/base": [],
    "schemas": ["protocol/base"],
    "protocol/wire": ["schemas"],
    "protocol/secure": ["protocol/wire"],
    "server/ecs": [],
    "server/os": ["protocol/base"],
    "server/cli": ["server/os"],
    "server/sim": ["server/ecs", "protocol/wire"],
    "server/replication": ["server/sim"],
    "server/host/room": ["server/replication", "protocol/secure"],
    "server/host/lobby": ["server/host/room", "server/cli"],
    "server/host/storage": ["server/host/room", "server/os"],
    "server/host/transport": ["server/host/room", "server/os"],
    "server/host/replay": ["server/host/storage"],
    "server/host/scheduler": ["server/host/transport", "server/host/lobby", "server/host/replay"],
    "server/host/inspector": ["server/host/scheduler", "server/cli"],
    "server/host/admin": ["server/host/inspector"],
    "server/host/program": ["server/host/admin"],
    "server/games": ["server/host/program"],
    "client-sim/core": ["server/sim"],
    "client-sim/native": ["client-sim/core", "protocol/secure", "server/os"],
    "client-sim/c": ["client-sim/native"],
    "client-sim/web": ["client-sim/c"],
    "client-sim/bots": ["client-sim/native", "server/cli"],
    "client-sim/viewer": ["client-sim/bots"],
    "server/testing": ["server/host/storage", "server/host/lobby", "client-sim/core"],
    "examples": ["server/host/program", "server/testing", "client-sim/bots", "client-sim/c"],
}
ONLY_PUBLIC_HEADERS = ["server/games", "examples"]
WITHOUT_IO = ["protocol/base", "protocol/wire", "server/ecs", "server/sim", "server/replication", "client-sim/core"]
IO_HEADERS = re.compile(
    r"boost/(asio|beast)|openssl/|spdlog/|sys/|net(inet)?/|arpa/|(fstream|filesystem|thread|future)$"
)
TOP_FOLDERS = ["schemas", "protocol", "server", "client-sim", "examples"]
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)


def folder_of(path: str) -> str | None:
    return next((folder for folder in USES if path.startswith(f"{folder}/")), None)


def reach(folder: str) -> set[str]:
    return {folder}.union(*(reach(used) for used in USES[folder]))


def sources(root: Path) -> list[str]:
    files = (path for top in TOP_FOLDERS for path in (root / top).rglob("*") if "node_modules" not in path.parts)
    return sorted(path.relative_to(root).as_posix() for path in files if path.suffix in (".c", ".cpp", ".h", ".hpp"))


def problem_with(folder: str, name: str, included: str | None) -> str | None:
    """`name` is as the #include spells it, and `included` is that file if it is one of ours."""
    if included is None:
        return f"{folder} has no I/O" if folder in WITHOUT_IO and IO_HEADERS.match(name) else None
    used = folder_of(included)
    if used not in reach(folder):
        return f"{folder} may not use {used}"
    if folder in ONLY_PUBLIC_HEADERS and "/include/" not in included:
        return f"{folder} uses only public headers"
    return None


def is_in_its_own_example(file: str, name: str) -> bool:
    """An example is a project of its own, whose folders may include each other's files."""
    included = Path(os.path.normpath(Path(file).parent / name))
    return file.startswith("examples/") and name.startswith("../") and included.parts[:2] == Path(file).parts[:2]


def problems(root: Path) -> Iterator[str]:
    files = sources(root)
    if not files:
        yield f"{root} has no sources"
    by_name = {file: file for file in files} | {file.split("/include/")[-1]: file for file in files}
    for file in files:
        folder = folder_of(file)
        if folder is None:
            yield f"{file}: its folder is not in USES of .ci/layers.py"
            continue
        for name in INCLUDE.findall((root / file).read_text()):
            if is_in_its_own_example(file, name):
                continue
            leaves_its_place = ".." in name or name.startswith("tests/")
            problem = "it is outside the layers" if leaves_its_place else problem_with(folder, name, by_name.get(name))
            if problem:
                yield f"{file}: includes {name}, but {problem}"


def main() -> int:
    found = list(problems(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]))
    print("\n".join(found) or "every #include points down the layers")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
