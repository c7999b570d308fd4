"""The Agones sidecar's REST API, as its REST guide and beta.proto describe it."""

import json
import queue
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def reply(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def watch(self):
        updates = queue.Queue()
        with self.server.lock:
            updates.put(self.server.state)
            self.server.watchers.append(updates)
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.close_connection = True
        while state := updates.get():
            status = {"state": state, "address": "192.0.2.1", "ports": [{"name": "game", "port": 7123}]}
            line = json.dumps({"result": {"object_meta": {"name": "mock"}, "status": status}}).encode() + b"\n"
            for piece in (line[:20], line[20:]):  # a line need not be one chunk
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if (self.command, self.path) == ("GET", "/watch/gameserver"):
            return self.watch()
        self.server.calls.append((time.monotonic(), self.command, self.path))
        self.reply(*self.server.answer(self.command, self.path, body))

    do_GET = do_POST = do_PATCH = handle_any


class Sidecar(ThreadingHTTPServer):
    """Has its port at once, but refuses connections until start()."""

    def __init__(self, counter=None, players=None):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.state, self.counter, self.players = "Scheduled", counter, players
        self.calls, self.watchers, self.thread = [], [], threading.Thread(target=self.serve_forever)
        self.lock = threading.Lock()
        self.env = {"AGONES_SDK_HTTP_PORT": str(self.server_address[1])}

    def start(self):
        self.server_activate()
        self.thread.start()

    def __exit__(self, *_):
        self.break_watches()
        if self.thread.is_alive():
            self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A server that stops leaves its watch broken."""

    def move_to(self, state):
        with self.lock:
            self.state = state
            for watcher in self.watchers:
                watcher.put(state)

    def break_watches(self):
        while self.watchers:
            self.watchers.pop().put(None)

    def times(self, path):
        return [when for when, method, called in self.calls if (method, called) == ("POST", path)]

    def answer(self, method, path, body):
        if method == "POST" and path in ("/ready", "/health", "/shutdown"):
            if body != "{}":
                self.calls.pop()
                return 400, {"code": 3}
            if path != "/health":
                self.move_to("Ready" if path == "/ready" else "Shutdown")
            return 200, {}
        if path == "/v1beta1/counters/players" and self.counter and method in ("GET", "PATCH"):
            count = int(json.loads(body)["count"]) if method == "PATCH" else self.counter["count"]
            if not 0 <= count <= self.counter["capacity"]:
                return 400, {"code": 11}
            self.counter["count"] = count
            return 200, {"name": "players", **{key: str(value) for key, value in self.counter.items()}}
        if path.startswith("/v1beta1/lists/players") and self.players is not None:
            if method == "POST":
                value, adding = json.loads(body)["value"], path.endswith(":addValue")
                if adding == (value in self.players):
                    return (409, {"code": 6}) if adding else (404, {"code": 5})
                (self.players.append if adding else self.players.remove)(value)
            return 200, {"name": "players", "capacity": "100", "values": self.players}
        return 404, {"code": 5}
