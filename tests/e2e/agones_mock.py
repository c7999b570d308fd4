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
            updates.put(self.server.game_server())
            self.server.watchers.append(updates)
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.close_connection = True
        while line := updates.get():
            for piece in (line[:20], line[20:]):  # a line need not be one chunk
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if (self.command, self.path) == ("GET", "/watch/gameserver"):
            return self.watch()
        with self.server.lock:
            self.server.calls.append((time.monotonic(), self.command, self.path))
            answer = self.server.answer(self.command, self.path, body)
        self.reply(*answer)

    do_GET = do_POST = do_PATCH = do_PUT = handle_any


class Sidecar(ThreadingHTTPServer):
    """Has its port at once, but refuses connections until start()."""

    def __init__(self, counter=None, players=None):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.state, self.counter, self.players = "Scheduled", counter, players
        self.calls, self.watchers, self.thread = [], [], threading.Thread(target=self.serve_forever)
        self.address, self.list_capacity, self.labels, self.annotations = "192.0.2.1", 100, {}, {}
        self.capacity_at_shutdown = None
        self.lock = threading.RLock()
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

    def game_server(self):
        status = {"state": self.state, "address": self.address, "ports": [{"name": "game", "port": 7123}]}
        about = {"name": "mock", "labels": self.labels, "annotations": self.annotations}
        return json.dumps({"result": {"object_meta": about, "status": status}}).encode() + b"\n"

    def allocate(self, places=0, **labels):
        with self.lock:
            self.annotations["agones.dev/last-allocated"] = str(time.time())
            self.labels |= labels
            if places:
                self.counter["count"] = min(self.counter["count"] + places, self.counter["capacity"])
            self.move_to("Allocated")

    def move_to(self, state):
        with self.lock:
            self.state = state
            for watcher in self.watchers:
                watcher.put(self.game_server())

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
            if path == "/shutdown":
                self.capacity_at_shutdown = self.counter and self.counter["capacity"]
            if path != "/health":
                self.move_to("Ready" if path == "/ready" else "Shutdown")
            return 200, {}
        if (method, path) == ("PUT", "/metadata/label"):
            self.labels["agones.dev/sdk-" + json.loads(body)["key"]] = json.loads(body)["value"]
            self.move_to(self.state)
            return 200, {}
        if path == "/v1beta1/counters/players" and self.counter and method in ("GET", "PATCH"):
            change = {name: int(value) for name, value in json.loads(body or "{}").items()}
            capacity = change.get("capacity", self.counter["capacity"])
            count = change.get("count", min(self.counter["count"], capacity)) + change.get("countDiff", 0)
            if not 0 <= count <= capacity:
                return 400, {"code": 11}
            self.counter.update(count=count, capacity=capacity)
            return 200, {"name": "players", **{key: str(value) for key, value in self.counter.items()}}
        if path.startswith("/v1beta1/lists/players") and self.players is not None:
            if method == "PATCH":
                self.list_capacity = int(json.loads(body)["capacity"])
            if method == "POST":
                value, adding = json.loads(body)["value"], path.endswith(":addValue")
                if adding == (value in self.players):
                    return (409, {"code": 6}) if adding else (404, {"code": 5})
                (self.players.append if adding else self.players.remove)(value)
            return 200, {"name": "players", "capacity": str(self.list_capacity), "values": self.players}
        return 404, {"code": 5}
