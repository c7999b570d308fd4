"""Hosts and networks of the tests' own, as network namespaces."""

import os
import subprocess
import unittest


def ip(*arguments):
    subprocess.run(["ip", *map(str, arguments)], check=True, capture_output=True)


class Hosts:
    """Needs root; without it the test is skipped."""

    def __init__(self, *names):
        self.names = {name: f"tickflock-{os.getpid()}-{name}" for name in names}
        self.links = 0

    def __enter__(self):
        try:
            for name in self.names.values():
                ip("netns", "add", name)
                ip("-n", name, "link", "set", "lo", "up")
        except (OSError, subprocess.CalledProcessError) as error:
            self.__exit__()
            raise unittest.SkipTest("network namespaces need root") from error
        return self

    def __exit__(self, *_):
        for name in self.names.values():
            subprocess.run(["sh", "-c", 'ip netns delete "$0"', name], capture_output=True)

    def inside(self, name):
        return ["ip", "netns", "exec", self.names[name]]

    def wire(self, first, first_address, second, second_address):
        """Returns the device's name, which is the same at both ends."""
        self.links += 1
        device = f"wire{self.links}"
        ip(
            "link",
            "add",
            device,
            "netns",
            self.names[first],
            "type",
            "veth",
            "peer",
            device,
            "netns",
            self.names[second],
        )
        for name, address in ((first, first_address), (second, second_address)):
            self.address(name, "add", address, device)
            ip("-n", self.names[name], "link", "set", device, "up")
        return device

    def address(self, name, change, address, device):
        ip("-n", self.names[name], "address", change, f"{address}/24", "dev", device)
