"""A matchmaker for servers on many machines: it asks Agones for a server, and gives players tokens for a room on it.

POST /play?mode=duel answers with {"url", "room", "token"}. It trusts the header X-Account, so put it behind whatever
signs your players in. It keeps the match that is filling in memory, so run one copy. docs/matches.md is the guide.
"""

import argparse
import json
import secrets
import ssl
import threading
import time
import urllib.parse
import urllib.request
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jwt

SEATS = {"duel": 2, "teams": 8}
TOKEN_SECONDS = 60
# After this, those in a match that has not filled may have begun it or left, so the next player gets a new one.
FILLING_SECONDS = 30
AGONES_SECONDS = 10
MAX_ACCOUNT_BYTES = 128


class NoServer(Exception):
    pass


@dataclass
class Agones:
    """The allocations of a Kubernetes cluster, as a pod in it reaches them."""

    api: str
    service_account: Path
    fleet: str

    def allocate(self, seats: int) -> str:
        """Reserves this many places on a server, and gives its host and port."""
        selectors = [
            {
                "gameServerState": state,
                "matchLabels": {"agones.dev/fleet": self.fleet},
                "counters": {"players": {"minAvailable": seats}},
            }
            for state in ("Allocated", "Ready")
        ]
        allocation = {
            "apiVersion": "allocation.agones.dev/v1",
            "kind": "GameServerAllocation",
            "spec": {
                "selectors": selectors,
                "counters": {"players": {"action": "Increment", "amount": seats}},
            },
        }
        try:
            namespace, token = ((self.service_account / name).read_text().strip() for name in ("namespace", "token"))
            request = urllib.request.Request(
                f"{self.api}/apis/allocation.agones.dev/v1/namespaces/{namespace}/gameserverallocations",
                json.dumps(allocation).encode(),
                {"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
            )
            trust = ssl.create_default_context(cafile=self.service_account / "ca.crt")
            direct = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
            )
            with direct.open(request, timeout=AGONES_SECONDS) as response:
                status = json.load(response)["status"]
        except OSError as error:
            raise NoServer(f"Agones does not answer: {error}") from error
        if status["state"] != "Allocated":
            raise NoServer(f"Agones found no server with {seats} places free: {status['state']}")
        host = f"[{status['address']}]" if ":" in status["address"] else status["address"]
        return f"{host}:{status['ports'][0]['port']}"


@dataclass
class Match:
    server: str
    room: str
    began: float
    accounts: set[str]


class Matchmaker:
    def __init__(self, agones: Agones, secret: str) -> None:
        self.agones = agones
        self.secret = secret
        self.filling: dict[str, Match] = {}
        self.lock = threading.Lock()

    def seat(self, account: str, mode: str) -> dict[str, str]:
        with self.lock:
            match = self.filling.get(mode)
            if match is None or not self.has_seat(match, account, mode):
                match = Match(self.agones.allocate(SEATS[mode]), secrets.token_hex(8), time.monotonic(), set())
                self.filling[mode] = match
            match.accounts.add(account)
        claims = {
            "sub": account,
            "exp": int(time.time()) + TOKEN_SECONDS,
            "room": match.room,
            "options": {"mode": mode},
        }
        return {"url": f"ws://{match.server}", "room": match.room, "token": jwt.encode(claims, self.secret, "HS256")}

    @staticmethod
    def has_seat(match: Match, account: str, mode: str) -> bool:
        is_fresh = time.monotonic() - match.began < FILLING_SECONDS
        return is_fresh and (account in match.accounts or len(match.accounts) < SEATS[mode])


def handler_for(matchmaker: Matchmaker) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_POST(self) -> None:
            url = urllib.parse.urlsplit(self.path)
            mode = dict(urllib.parse.parse_qsl(url.query)).get("mode", "teams").lower()
            account = self.headers.get("X-Account", "")
            if url.path != "/play":
                self.answer(404, {"error": "the one route is /play"})
            elif not 0 < len(account.encode()) <= MAX_ACCOUNT_BYTES:
                self.answer(401, {"error": f"X-Account must name the player, in 1 to {MAX_ACCOUNT_BYTES} bytes"})
            elif mode not in SEATS:
                self.answer(400, {"error": f"mode must be one of {', '.join(SEATS)}"})
            else:
                try:
                    self.answer(200, matchmaker.seat(account, mode))
                except NoServer as error:
                    self.answer(503, {"error": str(error)})

        def answer(self, status: int, body: dict[str, str]) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    return Handler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--join-secret-file", type=Path, required=True, help="the same as the servers have")
    parser.add_argument("--bind", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--fleet", default="tickflock")
    parser.add_argument("--kubernetes", default="https://kubernetes.default.svc")
    parser.add_argument("--service-account", type=Path, default="/var/run/secrets/kubernetes.io/serviceaccount")
    flags = parser.parse_args()
    secret = flags.join_secret_file.read_text(encoding="utf-8-sig").strip()
    matchmaker = Matchmaker(Agones(flags.kubernetes, flags.service_account, flags.fleet), secret)
    with ThreadingHTTPServer((flags.bind, flags.port), handler_for(matchmaker)) as server:
        print(f"listening on port {server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
