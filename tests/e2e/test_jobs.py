"""Jobs on real threads, against a backend over HTTP and HTTPS."""

import json
import re
import signal
import tempfile
import unittest
from pathlib import Path

from certificates import certify
from http_mock import Backend
from programs import Server, free_port, run, wait_for


def club(*flags):
    return Server(*flags, program="tickflock-club-server")


def ask(server, query, *flags):
    return server.bots(
        "--bots", 1, "--seconds", 60, "--join-option", f"query={query}", *flags, program="tickflock-club-bots"
    )


def outcome(server, query):
    def line():
        return next((line for line in server.output().splitlines() if f" {query} " in line), None)

    with ask(server, query, "--matchmaking", "create-private"):
        return wait_for(line, f"the end of {query}").partition(f" {query} ")[2]


class Jobs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_every_answer_is_a_result_or_names_its_fault_and_a_replay_calls_nothing(self):
        answers = {
            "good": ((200, '{"score": 7, "tags": ["a"], "unknown": {"x": []}}'), "done 7"),
            "empty": ((204, ""), "done 0"),
            "down": ((503, "try\nlater"), r"failed: .*: status 503: try\\x0alater"),
            "page": ((200, "<html>"), "failed: .*in its answer, Found must be a JSON object"),
            "odd": ((200, '{"score": 1.5}'), "failed: .*Found.score must be a whole number"),
            "deep": (
                (200, '{"tags": ' + "[" * 200_000 + "]" * 200_000 + "}"),
                r"failed: .*Found.tags\[0\] must be one value",
            ),
        }
        recording = self.folder / "recording"
        with Backend(lambda request: answers[json.loads(request.body)["query"]][0]) as backend:
            with club("--backend", f"{backend.url}/scores?key=a:b@c", "--record", recording) as server:
                for query, (_, expected) in answers.items():
                    self.assertRegex(outcome(server, query), expected)
                self.assertEqual(server.metrics()['tickflock_jobs_total{outcome="failed"}'], 4)
                self.assertNotIn("key=", server.log())
            self.assertIn("checksums match", run("tickflock-club-server", "replay", recording).stdout)
        self.assertEqual([request.path for request in backend.requests], ["/scores?key=a:b@c"] * len(answers))

    def test_https_is_verified_and_get_sends_a_query(self):
        own = certify(self.folder, "own", "-addext", "subjectAltName=IP:127.0.0.1", kind="P-256")
        elsewhere = certify(self.folder, "elsewhere", kind="P-256")
        with Backend(lambda _: (200, '{"score": 1}'), own) as backend:
            with club("--backend", backend.url, "--method", "GET", "--backend-ca", own[0]) as server:
                self.assertEqual(outcome(server, "é&x=1"), "done 1")
            with club("--backend", backend.url) as server:
                self.assertIn("its certificate is not verified", outcome(server, "a"))
        self.assertEqual([request.path for request in backend.requests], ["/?query=%C3%A9%26x%3D1"])
        with Backend(lambda _: (200, '{"score": 1'), own) as backend:
            with club("--backend", backend.url, "--backend-ca", own[0]) as server:
                self.assertRegex(outcome(server, "cut short"), "^failed: .*JSON")
        with Backend(lambda _: (200, "{}"), elsewhere) as backend:
            with club("--backend", backend.url, "--backend-ca", elsewhere[0]) as server:
                self.assertIn("IP address mismatch", outcome(server, "a"))

    def test_a_backend_that_is_not_there_is_named(self):
        for url, expected in (
            (f"http://127.0.0.1:{free_port()}", "Connection refused"),
            ("127.0.0.1/x", "write the URL"),
        ):
            with club("--backend", url) as server:
                self.assertIn(expected, outcome(server, "a"))

    def test_ticks_go_on_while_the_backend_hangs_and_the_queue_is_bounded(self):
        with Backend(lambda _: None) as backend, club("--backend", backend.url) as server:
            with ask(server, "slow", "--bots", 24, "--match", "seats=24"):
                wait_for(lambda: "are waiting already" in server.output() and backend.requests, "the queue to fill")
                ticks = server.metrics()["tickflock_ticks_total"]
                wait_for(lambda: server.output().count(" slow ") == 24, "every job to end")
                self.assertGreater(server.metrics()["tickflock_ticks_total"], ticks)
                self.assertGreaterEqual(server.output().count("slow timed out"), 16)

    def test_a_job_is_run_again_with_its_key_after_a_crash_and_its_room_waits_for_its_players(self):
        data = self.folder / "data"
        saving = ("--data-dir", data, "--save-seconds", 0.1)
        with Backend(lambda _: None) as hung, club("--backend", hung.url, *saving) as server:
            with ask(server, "pay", "--matchmaking", "create-private"):
                wait_for(
                    lambda: hung.requests and any(b"pay" in file.read_bytes() for file in data.glob("*.save")), "a save"
                )
                server.stop(signal.SIGKILL)
        with Backend(lambda _: (200, '{"score": 3}')) as backend:
            with club("--backend", backend.url, "--resume-seconds", 0.1, *saving) as server:
                wait_for(lambda: "1 pay done 3" in server.output() and len(server.rooms()) == 1, "the retry")
            with club("--backend", backend.url, *saving) as server:
                (code,) = (re.sub(r"\+(.)", r"\1", file.stem) for file in data.glob("*.save") if file.stem != "main")
                flags = ("--bots", 1, "--seconds", 0.5, "--matchmaking", "join")
                report = server.play(*flags, url=server.url(room=code), program="tickflock-club-bots")
                self.assertEqual((report["rooms"], len(backend.requests)), ({code.upper(): 1}, 1))
        self.assertEqual(*(each.requests[0].headers["Idempotency-Key"] for each in (hung, backend)))

    def test_a_function_that_never_returns_does_not_keep_the_server_from_stopping(self):
        with club("--match-grace-seconds", 600) as server, ask(server, "stuck"):
            wait_for(lambda: server.metrics()["tickflock_jobs_under_way"] == 1, "the job")
            self.assertEqual(server.stop(), 0)
            self.assertRegex(server.log(), "Lookup")
