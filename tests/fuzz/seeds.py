"""Writes each fuzzer's first inputs into FOLDER/<fuzzer>/, most of them from the golden files."""

import base64
import hmac
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

GOLDEN = Path(__file__).resolve().parents[1] / "golden"
STEPS = json.loads((GOLDEN / "session.json").read_text())


def packets(way):
    return [bytes.fromhex(packet) for step in STEPS for packet in step[way]]


def session(pieces):
    return b"".join(struct.pack("<H", len(piece)) + piece for piece in pieces)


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


def journals(name):
    """A save of format 2 as it is, and as its frames alone: all of them, and those up to each of its last few."""
    file = (GOLDEN / "format-2" / name).read_bytes()
    rest, header, pieces = file[16:], 16, []
    while len(rest) >= header + (size := struct.unpack_from("<I", rest)[0]):
        pieces.append(rest[header : header + size])
        rest, header = rest[header + size :], 24
    return [b"\1" + file, *(b"\0" + session(pieces[: len(pieces) - fewer]) for fewer in range(4))]


def encode(table, **fields):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "it.json").write_text(json.dumps(fields))
        flags = ["--binary", "--root-type", f"tickflock.wire.{table}", GOLDEN.parents[1] / "schemas/wire.fbs"]
        subprocess.run(["flatc", *flags, "it.json"], cwd=folder, check=True)
        return Path(folder, "it.bin").read_bytes()


def version_2_client():
    join = encode("ClientPacket", join={"version": 2, "secret": [1] * 16, "holder": 1})
    return [join, encode("ClientPacket", missing=[1, 2, 1 << 40]), *packets("to_server")[1:]]


def version_2_server():
    welcome = {"version": 2, "player": 1, "tick_rate": 30, "world_size": 64, "schema": list(schema())}
    messages = [encode("ServerMessage", welcome=welcome), encode("ServerMessage", gone={"tick": 1, "ids": [1, 2]})]
    stream = b"".join(struct.pack("<I", len(message)) + message for message in messages)
    return [
        encode("ServerPacket", sequence=number, stream_offset=at, stream=list(stream[at : at + 1000]), stream_held=1)
        for number, at in enumerate(range(0, len(stream), 1000))
    ]


def exported_session():
    table = encode(
        "ExportedSession", secret=[1] * 16, room="main", player=1, schema=list(schema()), commands=[{"components": []}]
    )
    return struct.pack("<I4s4x", struct.unpack_from("<I", table)[0] + 8, b"TFs1") + table[4:]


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
TEXTS += [b'for="[::1]:80";proto=https, for=10.0.0.1', exported_session()]
TEXTS += [b'{"mode":"ranked","map":"dust","banned":["a"],"extent":{"width":2},"shape":{"Circle":{}},"seed":"7"}']
SEEDS = {
    "server_session": [session(packets("to_server")), session(version_2_client())],
    "client_session": [
        session(way) + end for way in (packets("to_client"), version_2_server()) for end in (b"", b"\0")
    ],
    "real_time": [session(bytes([way, at, 255]) for at in range(first, 160, 4)) for way in (0, 1) for first in (0, 3)],
    "lines": [session(bytes([way, at, 255]) for at in range(first, 80, 4)) for way in (0, 1) for first in (0, 3)],
    "compounds": [
        bytes([reader]) + (session([damage] * 12) if reader in (2, 4) else damage)
        for reader in range(6)
        for damage in (b"", bytes([60, 0, 255]), bytes([90, 1, 3]))
    ],
    "stored": [b"\0" + frames("lab-with-more.save"), b"\1" + frames("movers.recording")],
    "journal": journals("bank.save"),
    "parsers": [bytes([number]) + text for number, text in enumerate(TEXTS)],
}

for name, inputs in SEEDS.items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(inputs):
        (folder / f"seed-{number}").write_bytes(seed)
