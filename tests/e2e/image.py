"""./dev image-test: builds docker/Dockerfile, plays against the server in the image, and stops it as PID 1."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from programs import ROOT, Process, fetch, free_port, wait_for

TAG = "localhost/tickflock-image-test"
MAX_ADDED_MEGABYTES = 40


def call(*command):
    return subprocess.check_output(list(map(str, command)), text=True).strip()


def require(holds, what):
    print("ok  " if holds else "FAIL", what, flush=True)
    if not holds:
        sys.exit(1)


class Docker:
    """Publishes the image's own ports under other numbers."""

    def __init__(self):
        subprocess.run(["docker", "build", "-f", ROOT / "docker/Dockerfile", "-t", TAG, ROOT], check=True)
        call("docker", "pull", "debian:12-slim")
        image, base = json.loads(call("docker", "image", "inspect", TAG, "debian:12-slim"))
        self.config, self.added_bytes = image["Config"], image["Size"] - base["Size"]
        self.name = f"tickflock-image-test-{os.getpid()}"

    def serve(self, port, admin_port):
        ports = [f"-p127.0.0.1:{port}:7777", f"-p127.0.0.1:{port}:7777/udp", f"-p127.0.0.1:{admin_port}:7778"]
        return Process(["docker", "run", "--rm", "--read-only", "--name", self.name, *ports, TAG])

    def inside(self, *command):
        return ["docker", "exec", self.name, *command]

    def bots(self):
        return ["docker", "run", "--rm", "--network=host", "--entrypoint=tickflock-bots", TAG]

    def terminate(self, server):
        call("docker", "kill", "--signal=TERM", self.name)

    def clean_up(self):
        subprocess.run(["docker", "rm", "--force", self.name], capture_output=True)


class Buildah:
    """Needs no engine. The server runs in the mounted image, read-only, as its user and as PID 1."""

    def __init__(self):
        self.work = ROOT / "build" / "image"
        self.work.mkdir(parents=True, exist_ok=True)
        storage = f'[storage]\ndriver = "vfs"\ngraphroot = "{self.work}/graph"\nrunroot = "{self.work}/run"\n'
        (self.work / "storage.conf").write_text(storage)
        os.environ["CONTAINERS_STORAGE_CONF"] = str(self.work / "storage.conf")
        base = self.make_base()
        options = [
            "--isolation=chroot",
            "--network=host",
            "--pull-never",
            "--format=docker",
            f"--build-arg=BASE={TAG}-base",
        ]
        subprocess.run(["buildah", "build", *options, "-f", ROOT / "docker/Dockerfile", "-t", TAG, ROOT], check=True)
        self.config = json.loads(call("buildah", "inspect", "--type=image", TAG))["Docker"]["config"]
        self.root = call("buildah", "mount", call("buildah", "from", "--pull-never", TAG))
        self.added_bytes = int(call("du", "-sb", self.root).split()[0]) - int(call("du", "-sb", base).split()[0])
        self.environment = list(self.config["Env"])

    def make_base(self):
        base = self.work / "base"
        if not (base / "etc/hosts").exists():
            shutil.rmtree(base, ignore_errors=True)
            subprocess.run(["debootstrap", "--variant=minbase", "bookworm", base], check=True, stdout=sys.stderr)
            for cached in ("var/cache/apt", "var/lib/apt/lists"):
                shutil.rmtree(base / cached)
            # Where this machine reaches its packages through a proxy, so must the build.
            if Path("/usr/local/share/ca-certificates").is_dir():
                shutil.copytree("/usr/local/share/ca-certificates", base / "usr/local/share/ca-certificates")
            (base / "etc/apt/apt.conf.d/99host").write_text(
                call("apt-config", "dump", "Acquire::http", "Acquire::Check-Valid-Until")
            )
            (base / "etc/hosts").write_text("127.0.0.1 localhost\n")
        container = call("buildah", "from", "scratch")
        call("buildah", "add", "--quiet", container, base, "/")
        call("buildah", "commit", "--quiet", "--rm", container, f"{TAG}-base")
        return base

    def serve(self, port, admin_port):
        """The ports are arguments, which the HEALTHCHECK does not get."""
        self.environment += ["TICKFLOCK_BIND=127.0.0.1", "TICKFLOCK_ADMIN_BIND=127.0.0.1"]
        self.shared_memory = self.work / "shm"
        self.shared_memory.mkdir(exist_ok=True)
        self.shared_memory.chmod(0o1777)
        return Process(self.inside(*self.config["Entrypoint"], "--port", port, "--admin-port", admin_port))

    def inside(self, *command):
        read_only = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && '
        read_only += 'mount --bind "$1" "$0/dev/shm" && shift && exec "$@"'
        chroot = [shutil.which("chroot"), f"--userspec={self.config['User']}", self.root, "/usr/bin/env", "-i"]
        return [
            "unshare",
            "--pid",
            "--mount",
            "--fork",
            "sh",
            "-c",
            read_only,
            self.root,
            self.shared_memory,
            *chroot,
            *self.environment,
            *command,
        ]

    def bots(self):
        return self.inside("tickflock-bots")

    def terminate(self, server):
        child = int(Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text())
        require(re.search(r"NSpid:\s+\d+\s+1\n", Path(f"/proc/{child}/status").read_text()), "it is PID 1")
        os.kill(child, signal.SIGTERM)

    def clean_up(self):
        call("buildah", "rm", "--all")
        call("buildah", "rmi", "--all")


def test(engine):
    megabytes = engine.added_bytes / 1e6
    require(megabytes < MAX_ADDED_MEGABYTES, f"it adds {megabytes:.1f} MB to its base")
    port, admin_port = free_port(), free_port()
    with engine.serve(port, admin_port) as server:
        try:
            server.wait_for_log("play at http://")
            require(call(*engine.inside("id", "-u")) != "0", "it is not root")
            require(call(*engine.inside("sh", "-c", "command -v gcc g++ cc c++ || true")) == "", "it has no compiler")
            require(call(*engine.inside("stat", "--format=%u", "/data")) == "10001", "a volume at /data is its own")
            require(call(*engine.inside(*engine.config["Healthcheck"]["Test"][1:])) == "ok", "its HEALTHCHECK passes")
            require("<canvas" in fetch(f"http://127.0.0.1:{port}/")[1], "it serves the page")
            bots = [*engine.bots(), "--json", "--quiet", "--bots=10", "--connect"]
            for scheme in ("udp", "ws"):
                require(
                    json.loads(call(*bots, f"{scheme}://127.0.0.1:{port}", "--seconds=2"))["converged"],
                    f"{scheme} bots converge",
                )
            with Process([*bots, f"udp://127.0.0.1:{port}", "--seconds=30"]) as playing:
                wait_for(
                    lambda: "tickflock_clients 10" in fetch(f"http://127.0.0.1:{admin_port}/metrics")[1], "metrics"
                )
                engine.terminate(server)
                require(server.process.wait(10) == 0, "it exits 0 on SIGTERM")
                require("the server is stopping" in playing.report()["failures"][0], "its players are told why")
        finally:
            if server.process.poll() is None:
                engine.terminate(server)
                server.process.wait(10)


if __name__ == "__main__":
    chosen = {"docker": Docker, "buildah": Buildah}[sys.argv[1]]()
    try:
        test(chosen)
    finally:
        chosen.clean_up()
    print(f"The image passed, with {sys.argv[1]}.")
