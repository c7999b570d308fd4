"""Runs the generator as tickflock_add_schema() does, and compiles what it writes."""

import subprocess

from programs import ROOT, run

INCLUDED = ["protocol/base", "protocol/wire", "schemas", "server/ecs", "server/sim", "client-sim/core"]


def generate(folder, files, name="g"):
    """Writes each of `files` as NAME.fbs, and generates from one of them. Returns None if flatc itself refuses it."""
    for file, text in files.items():
        (folder / f"{file}.fbs").write_bytes(text.encode())
    flags = ["--binary", "--schema", "--bfbs-comments", "--bfbs-builtins", "--no-warnings", "-I", ROOT / "schemas"]
    if subprocess.run(["flatc", *flags, f"{name}.fbs"], cwd=folder, capture_output=True).returncode != 0:
        return None
    return run("tickflock-generate", *(f"{name}.{kind}" for kind in ("fbs", "bfbs", "hpp", "d.ts", "cs")), cwd=folder)


def compile_errors(folder, program, compiler, *flags):
    """With GNU extensions, as CMake compiles by default. Unless `flags` say otherwise, it only checks the program."""
    (folder / "program.cpp").write_text(program)
    includes = [f"-I{ROOT / each}/include" for each in INCLUDED]
    command = [compiler, "-std=gnu++20", "-w", *includes, "program.cpp", *(flags or ["-fsyntax-only"])]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return result.stderr[:3000] if result.returncode != 0 else ""
