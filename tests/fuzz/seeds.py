"""Writes each fuzzer's first inputs into FOLDER/<fuzzer>/, most of them from the golden files."""

import base64
import hmac
import json
import struct
import sys
from pathlib import Path

GOLDEN = Path(__file__).resolve().parents[1] / "golden"
STEPS = json.loads((GOLDEN / "session.json").read_text())


def packets(way):
    return [bytes.fromhex(packet) for step in STEPS for packet in step[way]]


def session(way):
    return b"".join(struct.pack("<H", len(packet)) + packet for packet in packets(way))


def field(buffer, table, number):
    """Where a FlatBuffers table's offset field points, or None."""
    vtable = table - struct.unpack_from("<i", buffer, table)[0]
    slot = 4 + 2 * number
    offset = slot < struct.unpack_from("<H", buffer, vtable)[0] and struct.unpack_from("<H", buffer, vtable + slot)[0]
    return table + offset + struct.unpack_from("<I", buffer, table + offset)[0] if offset else None


def vector(buffer, at):
    return b"" if at is None else buffer[at + 4 : at + 4 + struct.unpack_from("<I", buffer, at)[0]]


def schema():
    def root(buffer):
        return struct.unpack_from("<I", buffer)[0]

    message = b"".join(vector(packet, field(packet, root(packet), 8)) for packet in packets("to_client"))[4:]
    return vector(message, field(message, field(message, root(message), 3), 10))


def frames(name):
    rest, pieces = (GOLDEN / "format-1" / name).read_bytes()[16:], b""
    while rest:
        size = struct.unpack_from("<I", rest)[0]
        pieces, rest = pieces + struct.pack("<H", size) + rest[16 : 16 + size], rest[16 + size :]
    return pieces


def token():
    def part(raw):
        return base64.urlsafe_b64encode(raw).rstrip(b"=")

    signed = part(b'{"alg":"HS256"}') + b"." + part(b'{"sub":"ada","exp":99,"room":"r"}')
    return signed + b"." + part(hmac.digest(b"s" * 32, signed, "sha256"))


HELLO = bytes(
    [22, 254, 253] + [0] * 8 + [0, 54, 1, 0, 0, 42] + [0] * 7 + [42, 254, 253] + [0] * 35 + [2, 192, 43, 1, 0]
)
TEXTS = [token(), b'tick-rate = 30\nname = "x"\non = true', "h\u00e9\n".encode(), HELLO, schema()]
TEXTS += [b"0.5 1 right -3 4 # c\r\n", b"wss://[::1]:7777/room", b"/api/x?search=a%20b&limit=5", b"[::1]:80"]
TEXTS += [b'for="[::1]:80";proto=https, for=10.0.0.1']
SEEDS = {
    "server_session": [session("to_server")],
    "client_session": [session("to_client"), session("to_client") + b"\0"],
    "stored": [b"\0" + frames("lab-with-more.save"), b"\1" + frames("movers.recording")],
    "parsers": [bytes([number]) + text for number, text in enumerate(TEXTS)],
}

for name, inputs in SEEDS.items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(inputs):
        (folder / f"seed-{number}").write_bytes(seed)
