"""Runs the real programs on loopback, for the end-to-end tests and the benchmarks."""

import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TICKFLOCK_BIN", ROOT / "build" / "bin"))
# The programs would take these as their settings.
for inherited in [name for name in os.environ if name.startswith(("TICKFLOCK_", "AGONES_"))]:
    del os.environ[inherited]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def run(program, *arguments, timeout=120, **options):
    command = [BIN / program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def wait_for(condition, what, seconds=30):
    end = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > end:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch(url, method="GET", headers=None):
    """Returns the status and the body, whatever the status is."""
    try:
        with DIRECT.open(urllib.request.Request(url, method=method, headers=headers or {}), timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


class Process:
    """A child whose output goes to files, and which is ended on leaving a `with`."""

    def __init__(self, command, env=None):
        self.out, self.err = (tempfile.NamedTemporaryFile("w+", errors="replace") for _ in range(2))
        self.process = subprocess.Popen(
            list(map(str, command)), stdout=self.out, stderr=self.err, env={**os.environ, **(env or {})}
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.out.close()
        self.err.close()

    def log(self):
        return Path(self.err.name).read_text(errors="replace")

    def output(self):
        return Path(self.out.name).read_text(errors="replace")

    def wait_for_log(self, pattern, seconds=30):
        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.log())
            if ended and not match:
                raise RuntimeError(f"it ended with {self.process.returncode} before {pattern!r}:\n{self.log()}")
            return match

        try:
            return wait_for(found, pattern, seconds)
        except TimeoutError as error:
            raise TimeoutError(f"{error} in:\n{self.log()}") from None

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(30)

    def report(self, seconds=180):
        """The JSON that a program with --json printed, once it has ended."""
        self.process.wait(seconds)
        return json.loads(self.output())


class Server(Process):
    def __init__(self, *flags, program="tickflock-server", prefix=(), env=None, command=()):
        defaults = ["--bind", "127.0.0.1", "--port", 0, "--admin-port", 0]
        super().__init__([*prefix, BIN / program, *command, *defaults, *flags], env)
        try:
            ports = self.wait_for_log(r"listening on port (\d+) .*admin port (\d+)", 120)
            self.port, self.admin_port = map(int, ports.groups())
            self.fingerprint = self.wait_for_log(r"fingerprint (\w+)")[1]
        except BaseException:
            super().__exit__()
            raise

    def __exit__(self, error, *_):
        """A server that is still running must stop cleanly, which is when a sanitizer reports."""
        try:
            if error is None and self.process.poll() is None and self.stop() != 0:
                raise RuntimeError(f"the server ended with {self.process.returncode}:\n{self.log()}")
        finally:
            super().__exit__()

    def url(self, scheme="udp", room="", host="127.0.0.1"):
        return f"{scheme}://{host}:{self.port}/{room}"

    def admin(self, path, **options):
        return fetch(f"http://127.0.0.1:{self.admin_port}{path}", **options)

    def json(self, path, **options):
        status, body = self.admin(path, **options)
        if status != 200:
            raise RuntimeError(f"{path}: {status} {body}")
        return json.loads(body)

    def rooms(self):
        return {room["name"]: room for room in self.json("/api/rooms")}

    def metrics(self):
        lines = (line.rpartition(" ") for line in self.admin("/metrics")[1].splitlines() if line[0] != "#")
        return {name: float(value) for name, _, value in lines}

    def refusals(self, reason):
        return self.metrics()[f'tickflock_refusals_total{{reason="{reason}"}}']

    def bots(self, *flags, url=None, program="tickflock-bots", prefix=()):
        return Process([*prefix, BIN / program, "--connect", url or self.url(), "--json", *flags])

    def play(self, *flags, **options):
        """Runs bots to their end. The report also has their `status` and `log`."""
        with self.bots(*flags, **options) as bots:
            return {**bots.report(), "status": bots.process.returncode, "log": bots.log()}
