"""Compounds through the real server: the C API, the inspector's routes, a restart and a replay."""

import ctypes
import tempfile
import unittest
from ctypes import POINTER, byref, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from pathlib import Path

from programs import BIN, Server, run, wait_for

PROGRAM = "tickflock-bazaar-server"
PLAYING = 1


class Value(ctypes.Structure):
    pass


Value._fields_ = [
    *[("field", c_uint32), ("present", c_int32), ("number", c_double), ("integer", c_int64), ("text", c_char_p)],
    *[("text_size", c_size_t), ("items", POINTER(Value)), ("item_count", c_size_t)],
]


class Field(ctypes.Structure):
    _fields_ = [
        *[("name", c_char_p), ("type", c_uint32), ("scalar", c_int32), ("angle_bits", c_uint32), ("steps", c_double)],
        *[("entity", c_int32), ("max_bytes", c_uint32), ("enum_count", c_uint32), ("enum_names", c_void_p)],
        *[("enum_values", c_void_p), ("flags", c_int32), ("first_member", c_uint32), ("member_count", c_uint32)],
    ]


def holding(field, *items):
    return Value(field=field, items=(Value * len(items))(*items), item_count=len(items))


class Client:
    def __init__(self, server):
        self.c = ctypes.CDLL(str(Path(BIN, "../lib/libtickflock.so")))
        self.c.tickflock_now.restype, self.c.tickflock_error.restype = c_double, c_char_p
        self.c.tickflock_get_field.restype = POINTER(Field)
        self.handle = c_void_p()
        self.c.tickflock_connect(f"udp://127.0.0.1:{server.port}".encode(), None, byref(self.handle))
        self.update_until(lambda: self.c.tickflock_get_state(self.handle) == PLAYING)

    def update_until(self, condition):
        update = self.c.tickflock_update
        wait_for(lambda: update(self.handle, c_double(self.c.tickflock_now())) == 0 and condition(), "the client")

    def describe(self, field):
        return self.c.tickflock_get_field(self.handle, field).contents

    def field(self, name, *members):
        number = c_uint32()
        self.c.tickflock_find_field(self.handle, name.encode(), byref(number))
        field = number.value
        for member in members:
            first, count = self.describe(field).first_member, self.describe(field).member_count
            field = next(each for each in range(first, first + count) if self.describe(each).name == member.encode())
        return field

    def send(self, value):
        command = c_uint32(self.describe(value.field).type)
        status = self.c.tickflock_send(self.handle, byref(command), c_size_t(1), byref(value), c_size_t(1), None)
        return self.c.tickflock_error().decode() if status != 0 else ""

    def read(self, field):
        value = Value()
        return value if self.c.tickflock_get_value(self.handle, 0, field, byref(value)) == 0 else None


class Compounds(unittest.TestCase):
    def connect(self, server):
        client = Client(server)
        self.addCleanup(client.c.tickflock_destroy, client.handle)
        return client

    def test_a_list_from_c_is_replicated_inspected_saved_and_replayed(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with Server("--data-dir", folder / "data", "--record", folder / "recording", program=PROGRAM) as server:
            client = self.connect(server)
            names = holding(client.field("Offer.stall", "names"), Value(text=b"ada"), Value(text=b"bob"))
            note = Value(field=client.field("Offer.stall", "best", "Note"), text=b"cheap")
            best = holding(client.field("Offer.stall", "best"), note)
            self.assertEqual(client.send(holding(client.field("Offer.stall"), best, names)), "")
            client.update_until(lambda: client.read(client.field("Stall.names")))
            held = client.read(client.field("Stall.names"))
            self.assertEqual([item.text for item in held.items[: held.item_count]], [b"ada", b"bob"])
            self.assertEqual(client.read(client.field("Stall.best")).items[0].field, client.field("Stall.best", "Note"))
            before = server.json("/api/rooms/main/entities?search=cheap")["entities"]
        stall = before[0]["components"]["Stall"]
        self.assertEqual((stall["names"], stall["best"]), (["ada", "bob"], {"type": "Note", "value": "cheap"}))
        self.assertEqual((stall["price"], stall["sign"]), (None, {"text": "", "size": 1.5}))
        self.assertIn("checksums match", run(PROGRAM, "replay", folder / "recording").stdout)
        with Server("--data-dir", folder / "data", program=PROGRAM) as server:
            self.assertEqual(server.json("/api/rooms/main/entities")["entities"], before)

    def test_items_that_point_back_at_themselves_are_refused(self):
        with Server(program=PROGRAM) as server:
            client = self.connect(server)
            children = Value(field=client.field("Offer.stall", "tree", "children"), item_count=1)
            tree = Value(field=client.field("Offer.stall", "tree"), items=ctypes.pointer(children), item_count=1)
            children.items = ctypes.pointer(tree)
            refusal = client.send(holding(client.field("Offer.stall"), tree))
            self.assertRegex(refusal, r"^Offer.stall.tree.children\[0\].* is nested more than 32 deep$")
            self.assertIn("has no member", client.send(holding(client.field("Offer.stall"), Value(field=0))))
