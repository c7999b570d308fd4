"""Kills the bank's server again and again under its customers, for the tests and the benchmark."""

import random
import shutil
import signal
import time
from pathlib import Path
from typing import Any

from programs import BIN, Process, Server, wait_for


def lose_power(data: Path, notes: Path) -> None:
    """Leaves only the names and the bytes that the server had flushed."""
    lines = (notes / "sizes").read_text().split("\n")[:-1]
    sizes = {int(inode): int(size) for inode, size in map(str.split, lines)}
    kept = {
        file.name: file.read_bytes()[: sizes[file.stat().st_ino]]
        for file in notes.iterdir()
        if file.suffix in (".save", ".identity")
    }
    for file in data.iterdir():
        file.unlink()
    for name, contents in kept.items():
        (data / name).write_bytes(contents)
    note_all_as_flushed(data, notes)


def note_all_as_flushed(data: Path, notes: Path) -> None:
    shutil.rmtree(notes)
    notes.mkdir()
    for file in data.iterdir():
        (notes / file.name).hardlink_to(file)
    (notes / "sizes").write_text("".join(f"{file.stat().st_ino} {file.stat().st_size}\n" for file in data.iterdir()))


def crash_bank(
    folder: Path, kills: int, *flags: object, customers: int = 12, rooms: int = 3, power: bool = False, seed: int = 1
) -> dict[str, Any]:
    """Returns the customers' report, with the servers' `logs`. It ends early at their first problem."""
    chance, data, notes, logs = random.Random(seed), folder / "data", folder / "notes", []
    if power:
        notes.mkdir()
        flags = (*flags, "--flush-notes", notes)

    def start(port: int) -> Server:
        return Server("--data-dir", data, "--port", port, *flags, program="tickflock-bank-server")

    with start(0) as first:
        port = first.port
    playing = ["--port", port, "--customers", customers, "--rooms", rooms, "--until", folder / "stop"]
    with Process([BIN / "tickflock-bank-customers", *playing]) as crowd:

        def have_ended() -> bool:
            return crowd.process.poll() is not None

        for _ in range(kills):
            with start(port) as server:
                # One kill in five comes while the server is still restoring, or writing its first files.
                if chance.random() < 0.8:
                    wait_for(lambda: have_ended() or server.metrics()["tickflock_clients"] > customers * 0.7, "play")
                    time.sleep(chance.uniform(0, 1.2))
                time.sleep(chance.uniform(0, 0.1))
                # Nothing is promised while the disk is behind, which a busy machine can bring about.
                wait_for(lambda: server.metrics()["tickflock_saves_behind"] == 0, "the disk")
                server.stop(signal.SIGKILL)
                logs.append(server.log())
            if power:
                lose_power(data, notes)
            if have_ended():
                break
        with start(port) as server:
            (folder / "stop").touch()
            report = crowd.report()
            return {**report, "logs": [*logs, server.log()]}
