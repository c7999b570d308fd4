"""./dev bench lines: the bytes of different kinds of motion, and how far off they are drawn, beside the release's."""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

from measure import BIN, play, print_table

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "compat"))
import release  # noqa: E402

LOSS_PERCENT = 2
RESTLESS_WORLDS = {"crowd": 256, "world": 1024}


def build_for_release() -> Path:
    folder = release.ROOT / "build/lines-for-release"
    options = [f"-DCMAKE_PREFIX_PATH={release.PREFIX}", "-DCMAKE_CXX_FLAGS=-O2 -DNDEBUG"]
    for arguments in (
        ["-S", Path(__file__).with_name("lines"), "-B", folder, "-GNinja", *options],
        ["--build", folder],
    ):
        subprocess.run(["cmake", *map(str, arguments)], stdout=sys.stderr, check=True)
    return folder


def motion_table(builds: dict[str, Path], recordings: list[str]) -> None:
    rows = []
    for recording in ["", *recordings]:
        source = recording.rsplit(":", 1) if recording else []
        for name, folder in builds.items():
            clean, lossy = (
                json.loads(
                    subprocess.check_output([folder / "tickflock-bench-motion", str(loss), *source]).splitlines()[-1]
                )
                for loss in (0, LOSS_PERCENT)
            )
            rows.append(
                [Path(source[0]).stem if source else "movers", name, f"{clean['bytes_per_row']:.2f}"]
                + [f"{lossy['bytes_per_row']:.2f}", f"{lossy['p99_steps']:.1f}", f"{lossy['worst_steps']:.0f}"]
                + [f"{lossy['behind_ms']:.0f}"]
            )
    print_table(["Motion", "Build", "B a row", "With loss: B a row", "p99 steps off", "Worst", "Drawn ms behind"], rows)


def restless_table(builds: dict[str, Path], rounds: int, seconds: int) -> None:
    rows = []
    for workload, size in RESTLESS_WORLDS.items():
        pairs = [
            [
                play(
                    ["--world-size", size],
                    ["--workload", workload, "--verify", 25],
                    seconds,
                    folder / "tickflock-bench-restless",
                )
                for folder in builds.values()
            ]
            for _ in range(rounds)
        ]
        sizes = [run["bots"]["bytes_per_update"] for run in pairs[0]]
        ratios = sorted(new["cpu_ms"] / old["cpu_ms"] for old, new in pairs)
        rows.append(
            [workload, f"{sizes[0]:.2f}", f"{sizes[1] / sizes[0]:.2f}"]
            + [f"{statistics.median(old['cpu_ms'] for old, _ in pairs):.2f}"]
            + [f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"]
        )
    print_table(["Restless", "Released B an update", "Today's ratio", "Released CPU ms a tick", "Today's ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench lines", description=__doc__)
    parser.add_argument(
        "recordings", nargs="*", metavar="FILE.csv:RATE", help="rows of frame,id,x,y, and frames a second"
    )
    parser.add_argument(
        "--rounds", type=int, default=5, help="of the movers that cannot be predicted; 0 leaves them out"
    )
    parser.add_argument("--seconds", type=int, default=4)
    arguments = parser.parse_args()
    release.require()
    builds = {"release": build_for_release(), "today": BIN}
    motion_table(builds, arguments.recordings)
    if arguments.rounds:
        restless_table(builds, arguments.rounds, arguments.seconds)


if __name__ == "__main__":
    main()
