"""Runs programs for Windows, in a Wine of the tests' own."""

import os
import subprocess

from programs import ROOT

KIT = ROOT / "build/windows"
PORTS = ROOT / "build/ports"
WINE = {
    "WINEPREFIX": str(PORTS / "wine"),
    "WINEDEBUG": "-all",
    "WINEPATH": f"Z:{KIT}/bin",  # for OpenSSL
    "LC_ALL": "C.UTF-8",
}


def start_wine():
    # Without these it would offer to download its own Mono and Gecko.
    environment = {**os.environ, **WINE, "WINEDLLOVERRIDES": "mscoree=;mshtml="}
    subprocess.run(["wineboot", "--init"], env=environment, check=True, timeout=300, stderr=subprocess.DEVNULL)


def stop_wine():
    """Wine's server makes every socket, so a new one is needed to be in another network namespace."""
    for flag in ("--kill", "--wait"):
        subprocess.run(["wineserver", flag], env={**os.environ, **WINE}, timeout=60)
