"""Configuration, logs, rooms, metrics and stopping."""

import itertools
import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from namespaces import Hosts
from programs import ROOT, Server, fetch, run, wait_for


def print_config(content, *flags, **env):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.toml").write_bytes(content)
        return run(
            "tickflock-server", "--config", "a.toml", "--print-config", *flags, cwd=folder, env={**os.environ, **env}
        )


class Configuration(unittest.TestCase):
    def test_a_flag_beats_a_variable_which_beats_the_file(self):
        content = b'tick-rate = 10\nworld_size = 100\nscatter = 7\nname = "a \\"b\\""\nno-discovery = true'
        printed = print_config(content, "--tick-rate", 12, TICKFLOCK_TICK_RATE="11", TICKFLOCK_WORLD_SIZE="200").stdout
        for line in ("tick-rate = 12", "world-size = 200", "scatter = 7", "no-discovery = true", "port = 7777"):
            self.assertIn(line + "\n", printed)
        self.assertEqual(print_config(printed.encode()).stdout, printed)

    def test_a_file_from_windows_is_read(self):
        for encoding in ("utf-8-sig", "utf-16"):
            result = print_config('# mine\r\ntick-rate = 10\r\nname = "caf\u00e9"\r\n'.encode(encoding))
            self.assertIn('name = "caf\u00e9"\n', result.stdout, result.stderr)

    def test_a_mistake_is_named(self):
        for content, env, message in (
            (b"\ntickrate = 10", {}, "a.toml line 2: tickrate: no such key; did you mean tick-rate?"),
            (b"tick-rate = 0", {}, "a.toml line 1: tick-rate = 0: must be from 1 to 240"),
            (b"[server]\nport = 1", {}, "there are no sections"),
            (b"control = own", {}, "a.toml line 1: "),
            (b'cert = "a.pem"', {}, "--cert and --key must be given together"),
            (b"", {"TICKFLOCK_PORT": "x"}, "TICKFLOCK_PORT=x: must be a whole number"),
        ):
            result = print_config(content, **env)
            self.assertEqual((result.returncode, result.stderr.count("\n")), (2, 1))
            self.assertIn(message, result.stderr)


class Running(unittest.TestCase):
    def test_json_logs_limit_their_repeats(self):
        with Server("--log-format", "json") as server:
            server.play("--bots", 60, "--seconds", 0)
            server.stop()
            messages = [json.loads(line)["message"] for line in server.log().splitlines()]
        joins = sum(" joined from " in message and "left out" not in message for message in messages)
        self.assertEqual(
            joins + sum(int(text.split()[0]) for text in messages if "left out: player # joined" in text), 60
        )
        self.assertLessEqual(joins, 40)

    def test_rooms_are_made_on_join_kept_apart_limited_and_removed(self):
        with Server("--max-rooms", 4, "--max-room-players", 2, "--threads", 3) as server:
            with server.bots("--bots", 6, "--rooms", 3, "--movers", 5, "--seconds", 60, "--dump") as bots:
                wanted = [("main", 0, 0), ("room-1", 2, 10), ("room-2", 2, 10), ("room-3", 2, 10)]
                wait_for(
                    lambda: [(r["name"], r["clients"], r["entities"]) for r in server.json("/api/rooms")] == wanted,
                    "rooms",
                )
                listed = json.loads(fetch(f"http://127.0.0.1:{server.port}/rooms")[1])["rooms"]
                self.assertIn({"name": "room-2", "players": 2}, listed)
                self.assertEqual(server.json("/api/rooms/room-1/entities?limit=4&offset=4")["next_offset"], 8)
                self.assertIn("limit of 4 rooms", server.play(url=server.url(room="more"))["log"])
                self.assertIn("room-1 is full", server.play(url=server.url("ws", "room-1"))["log"])
                bots.stop(signal.SIGINT)
                self.assertEqual((bots.report()["converged"], len(bots.report()["entities"])), (True, 10))
            wait_for(lambda: [room["name"] for room in server.json("/api/rooms")] == ["main"], "the rooms to go")

    def test_metrics_pass_promtool_and_no_client_adds_a_series(self):
        with Server() as server:
            wait_for(lambda: any("MoveSystem" in name for name in server.metrics()), "the first tick")
            before = server.metrics()
            server.play("--bots", 4, "--rooms", 4, "--seconds", 1.2)
            after = server.metrics()
            subprocess.run(["promtool", "check", "metrics"], input=server.admin("/metrics")[1].encode(), check=True)
            self.assertEqual(run("tickflock-server", "health", "--admin-port", server.admin_port).returncode, 0)
        self.assertEqual(run("tickflock-server", "health", "--admin-port", server.admin_port).returncode, 1)
        self.assertEqual(set(after), set(before))
        for name in ("ticks_total", "sent_bytes_total", "commands_total", "client_round_trip_seconds_count"):
            self.assertGreater(after[f"tickflock_{name}"], before[f"tickflock_{name}"])

    def test_after_sigterm_players_play_on_for_the_grace_time_and_no_new_ones_join(self):
        with Server("--grace-seconds", 60) as server, server.bots("--bots", 2, "--seconds", 60) as bots:
            bots.wait_for_log("playing")
            server.process.send_signal(signal.SIGTERM)
            wait_for(lambda: server.admin("/healthz") == (503, "stopping\n"), "the drain")
            self.assertIn("the server is stopping", server.play("--bots", 1)["log"])
            self.assertEqual(bots.stop(signal.SIGINT), 0)
            self.assertEqual(server.process.wait(30), 0)

    def test_the_grace_time_ends(self):
        with Server("--grace-seconds", 1) as server, server.bots("--seconds", 60, url=server.url("ws")) as bots:
            bots.wait_for_log("playing")
            self.assertEqual(server.stop(), 0)
            self.assertIn("the server is stopping", bots.report()["failures"][0])

    def test_it_serves_whichever_of_ipv4_and_ipv6_there_is_from_the_address_that_was_asked(self):
        with Hosts("both", "old") as hosts:
            subprocess.run([*hosts.inside("old"), "sh", "-c", "echo 1 > /proc/sys/net/ipv6/conf/all/disable_ipv6"])
            has_ipv6 = b"::1" in subprocess.check_output([*hosts.inside("both"), "ip", "address"])
            for name, addresses in (("both", ["127.0.0.9"] + ["[::1]"] * has_ipv6), ("old", ["127.0.0.1"])):
                with Server("--bind", "", prefix=hosts.inside(name)) as server:
                    for url in (server.url(scheme, host=address) for address in addresses for scheme in ("udp", "ws")):
                        report = server.play("--bots", 1, "--seconds", 0, url=url, prefix=hosts.inside(name))
                        self.assertTrue(report["converged"], url)

    def test_every_way_of_moving_datagrams_and_discovery_answer_from_the_address_that_was_asked(self):
        # A connected socket takes datagrams from that address alone. The question is an empty table, padded.
        ask = (
            "import socket, sys; client = socket.socket(type=socket.SOCK_DGRAM); client.settimeout(30);"
            "client.connect(('127.0.0.9', int(sys.argv[1])));"
            r"client.send(b'\x0c\0\0\0TFq1\4\0\4\0\4\0\0\0'.ljust(1200, b'\0')); print(client.recv(2000)[4:8])"
        )
        with Hosts("host") as hosts:
            inside = hosts.inside("host")
            for bind, io in itertools.product(("", "0.0.0.0"), ("segments", "batches", "plain")):
                with self.subTest(bind=bind, io=io), Server("--bind", bind, "--udp-io", io, prefix=inside) as server:
                    report = server.play("--bots", 1, "--seconds", 0, url=server.url(host="127.0.0.9"), prefix=inside)
                    self.assertTrue(report["converged"])
                    answer = subprocess.check_output([*inside, "python3", "-c", ask, str(server.port)])
                    self.assertEqual(answer, b"b'TFa1'\n")

    def test_the_manifests_are_yaml_and_their_flags_are_real(self):
        script = "import json, sys, yaml; print(json.dumps([yaml.safe_load(open(name)) for name in sys.argv[1:]]))"
        names = sorted((ROOT / "docker/agones").glob("*.yaml"))
        allocation, autoscaler, fleet = json.loads(subprocess.check_output(["/usr/bin/python3", "-c", script, *names]))
        self.assertEqual(autoscaler["spec"]["fleetName"], fleet["metadata"]["name"])
        self.assertEqual(
            allocation["spec"]["selectors"][0]["matchLabels"]["agones.dev/fleet"], fleet["metadata"]["name"]
        )
        self.assertEqual(allocation["spec"]["counters"], {"players": {"action": "Increment", "amount": 1}})
        pod = fleet["spec"]["template"]["spec"]["template"]["spec"]
        flags = pod["containers"][0]["args"]
        grace = int(flags[flags.index("--grace-seconds") + 1])
        self.assertGreaterEqual(pod["terminationGracePeriodSeconds"] - grace, 8)
        self.assertEqual(run("tickflock-server", *flags, "--print-config").returncode, 0)
        subprocess.run(["promtool", "check", "config", ROOT / "docker/prometheus.yml"], check=True, capture_output=True)
