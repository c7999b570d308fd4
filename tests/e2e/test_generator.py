"""A mistake in a game's schema is an error that names the field, and the file and line where that is written."""

import tempfile
import unittest
from pathlib import Path

from generating import compile_errors, generate

OWNER = "table O (component, replicate, owner) { player: uint; }"
MISTAKES = {
    "table Lost { x: int; }": "Lost: a table needs exactly one of",
    "table A (component) { n: int (steps: 8); }": "A.n: (steps) applies only to a float",
    "table A (component) { d: float (angle: 100); }": "A.d: (angle) must be a power of two",
    "table A (component) { x: float (steps); }": "A.x: (steps) needs a number",
    "table A (component, replicate, position) { x: float; y: float; }": "A is the position, so it must",
    'table A (component, replicate: "owner") { n: int; }': "A: it depends on an entity's owner",
    "table A (component) { class: int; class_: int; }": "A.class_: in C++ it would be class_, and so is class",
    "struct P (steps: 8) { x: float; } table A (component) { p: P; }": "P: (steps) does nothing on a struct",
    'table A (component, unique: "false") {}': "A: (unique) takes no value",
    "table A (component, replicate) { x: float (tolerance: 1); }": "A.x: (tolerance) applies only to a float with",
    "table A (component, replicate) { x: [float] (steps: 8, tolerance: 1); }": "and not to a compound",
    "table A (component) { x: float (steps: 8, tolerance: 1); }": "A.x: (tolerance) applies only in a component that",
    "table A (input) { x: float (steps: 8, tolerance: 1); }": "A.x: (tolerance) applies only in a component that",
    "table A (component, replicate) { x: float (steps: 8, tolerance); }": "A.x: (tolerance) needs a number from 1",
    'table A (component, replicate) { x: float (steps: 8, tolerance: "1.5"); }': "A.x: (tolerance) counts steps",
    "table A (component, replicate, tolerance: 1) {}": "A: (tolerance) belongs on a field",
    "table T { x: float (steps: 8, tolerance: 1); } table A (event) { t: T; }": "T.x: (tolerance) does not apply in",
    "table A (command) { x: float (steps: 8); }": "A.x: (steps) does not apply to a command",
    'table A (component, replicate, cleanup: "entity") {}': "A: (replicate) cannot go with (cleanup)",
    "enum E : byte { __LINE__ } table A (component) {}": "E.__LINE__: the name __LINE__ is reserved by the compiler",
    "struct P { e: int (entity); } table A (event) { p: P; }": "P.e: (entity) applies only to a ulong",
    "table A (input) { s: string; }": "A.s is a string, which is too large to send in every tick; use a command",
    "table A (command) { go: bool (press); }": "A.go: (press) applies only in an (input)",
    "table A (room_options) {} table B (room_options) {}": "B: A is the (room_options) already",
    "table A (job, job_result) {}": "A: a table needs exactly one of",
    "table A (job) { x: float (steps: 8); }": "A.x: (steps) does not apply to a command or an event, nor to options",
    "struct P (join_options) { x: int; } table A (event) { p: P; }": "P: (join_options) needs a table",
    "table A (input, predict) {}": "A: (predict) applies only to a (component)",
    "table A (input) { %s }" % " ".join(f"f{n}: bool;" for n in range(33)): "A passes the limit of 32 fields",
    "table A (component, replicate, predict) {} table I (input) {}": "A: its owner predicts it, so a component must",
    f"table A (component, replicate, predict) {{}} {OWNER}": "A: it is predicted from its owner's input, but no",
    f"table A (component, predict) {{}} table I (input) {{}} {OWNER}": "A is predicted, so it must be replicated",
    "table A (input) { n: [int]; }": "A.n is a compound, which is too large to send in every tick",
    "table A (event) { n: int (max_items: 2); }": "A.n: (max_items) applies only to a list",
    "table A (event) { n: int (optional); }": "A.n: (optional) applies only to a string, a struct or a table",
    "struct P { x: int; } struct Q { p: P (optional); } table A (event) { q: Q; }": "Q.p: (optional) does not apply",
    "table A (event) { n: [int] (max_items: 0); }": "A.n: (max_items) needs a number from 1",
    "table A (event) { n: [double] (max_items: 50000); }": "A.n: so many items do not fit in 262144 bytes",
    "table A (component, replicate) { %s }"
    % " ".join(f"f{n}: [string] (max_bytes: 9000);" for n in range(65)): "A.f64 lets an entity grow past 16777216",
    "table T0 {} %s table A (event) { t: T40; }"
    % " ".join(f"table T{n + 1} {{ t: T{n}; }}" for n in range(40)): "A.t is nested more than 32 deep",
    "table T0 { n: long; } %s table A (event) { t: T30; }"
    % " ".join(f"table T{n + 1} {{ a: T{n}; b: T{n}; }}" for n in range(30)): "A.t takes more than 131072 bytes",
    "struct P { x: float; } table A (component) { p: P (rotation); }": "A.p: (rotation) applies only to a struct or",
    'table A (component, replicate, position: "x, q") { x: float (steps: 8); }': "A: (position) must name the two",
    'table A (component) { x: int (was: "y"); y: int; }': "A.y: the name y also belongs to A.x",
    'table A (component, was: "B") {} table B (event) {}': "B: the name B also belongs to A",
    "table A (component, was) {}": "A: (was) needs one to three earlier names",
    "table A (replicate) {} table B (event) {}": "A: (replicate) applies only to a (component)",
    "table Input (input) {}": "Input: the name Input is reserved by the engine",
    "namespace time; table A (event) {}": "namespace time: the name time is reserved in the global namespace",
    "table b (event) {} namespace g.b; table A (event) {}": "in C++ it would be b",
}


class Generator(unittest.TestCase):
    def generate(self, **files):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        return generate(self.folder, files)

    def test_mistakes(self):
        for text, message in MISTAKES.items():
            with self.subTest(text[:100]):
                result = self.generate(g=f'include "tickflock.fbs";\nnamespace g;\n\n{text}')
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, "^g.fbs:4: error: ")
                self.assertIn(message, result.stderr)

    def test_a_mistake_in_an_included_file_has_its_line_however_that_was_saved(self):
        text = """include "tickflock.fbs"; /* table Item {
            count: int; } */ namespace other . things;
            /// A table Item { count: int; }
            table Item (was: "}") {
              name: string (max_bytes: 8,
                symbol); // count
              count
                : int (steps: 2);
            }"""
        game = 'include "lib.fbs"; namespace g; table Bag (component) { count: [other.things.Item]; }'
        for variant in (text, "\ufeff" + text.replace("\n", "\r\n"), text.replace("  ", "\t") + "// \u00e9"):
            self.assertRegex(self.generate(g=game, lib=variant).stderr, r"^lib.fbs:7: error: Item.count: \(steps\)")

    def test_a_table_that_nothing_uses_is_a_warning_only_in_the_games_own_file(self):
        game = 'include "tickflock.fbs"; include "lib.fbs"; namespace g; table A (event) {}\ntable Forgotten {}'
        result = self.generate(g=game, lib="namespace time; table Types { __x: int; }")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "^g.fbs:2: warning: Forgotten is left out[^\n]*\n$")

    def test_a_schema_that_was_written_for_flatc_alone_can_be_given_roles(self):
        library = """include "tickflock.fbs"; native_include "shapes.h"; attribute "weight";
            struct Pose (force_align: 16) { x: float; flags: [bool:3]; }
            namespace net.common;
            enum Phase : short { Lobby = -1, Play = 3 }
            table Entity (original_order) { id: uint (key, hash: "fnv1a_32"); table: string (required, shared); }
            namespace net;
            union Body { net.common.Entity, Ping }
            table Ping (command) {}
            table World (component, replicate) {
              body: Body (id: 2); phase: net.common.Phase = Play (id: 0, weight: 1); old: [int] (id: 3, deprecated);
              inner: [ubyte] (id: 4, nested_flatbuffer: "Ping", force_align: 8); loose: [ubyte] (id: 5, flexbuffer);
              poses: [Pose] (id: 6); entities: [net.common.Entity] (id: 7);
            }
            namespace;
            table Frame (event) { world: net.World; pose: Pose; }
            rpc_service Relay { Send(net.Ping): Frame (streaming: "server"); }
            root_type Frame; file_identifier "FRAM";"""
        self.assertEqual(self.generate(g='include "lib.fbs"; namespace mine;', lib=library).stderr, "")
        program = """#include <tickflock/detail/typed_world.hpp>
            #include "g.hpp"
            auto game = tickflock::detail::define_game<mine::Types>([](auto& world) {
              world.broadcast(Frame{{.phase = net::common::Phase::Lobby, .body = net::common::Entity{1, "t"}}, Pose{}});
            });"""
        self.assertEqual(compile_errors(self.folder, program, "c++"), "")

    def test_a_games_own_attributes_stay_its_own_though_the_engine_took_their_names_later(self):
        library = 'attribute "input"; attribute "predict"; attribute press; attribute "max_items";'
        library += 'attribute "optional"; attribute "rotation"; attribute "was";'
        library += 'attribute "room_options"; attribute "join_options"; attribute "job"; attribute "job_result";'
        game = """include "tickflock.fbs"; include "lib.fbs"; namespace g;
            table A (component, replicate %s) { x: float (steps: 4 %s); name: string (max_bytes: 8 %s); }"""
        self.assertEqual(self.generate(g=game % ("", "", ""), lib=library).stderr, "")
        plain = (self.folder / "g.hpp").read_text()
        own = (
            ", input, predict, rotation, room_options, join_options, job, job_result",
            ", press, max_items: 2, was: 7",
            ", optional",
        )
        self.assertEqual(self.generate(g=game % own, lib=library).stderr, "")
        self.assertEqual((self.folder / "g.hpp").read_text(), plain)

    def test_names_and_defaults_are_as_written(self):
        library = "namespace shared; enum Os : ulong { linux, unix, EOF, BUFSIZ, top = 18446744073709551615 }"
        library += "struct Vec { x: float; } table Item { os: Os = top; class: Vec; }"
        game = """include "tickflock.fbs"; include "lib.fbs"; namespace %s;
            table A (component, replicate) {
              never: ulong = 18446744073709551615; hex: ulong = 0xFFFFFFFFFFFFFFF0; least: long = -9223372036854775808;
              quoted: ulong = "9223372036854775808"; Vec: shared.Vec; items: [shared.Item];
            }"""
        self.assertEqual(self.generate(g=game % "first", lib=library).stderr, "")
        (self.folder / "g.hpp").rename(self.folder / "first.hpp")
        self.assertEqual(generate(self.folder, {"g": game % "second"}).stderr, "")
        program = """#include "first.hpp"
            #include "g.hpp"
            static_assert(first::A().never == ~0ULL && first::A().hex == ~15ULL && first::A().quoted == 1ULL << 63);
            static_assert(first::A().least == INT64_MIN);
            static_assert(shared::Item().os == shared::Os::top && shared::Item().class_.x == 0 && BUFSIZ > 0);
            static_assert(shared::Os::linux < shared::Os::EOF_);
            static_assert(std::same_as<decltype(second::A::items), std::vector<shared::Item>>);"""
        self.assertEqual(compile_errors(self.folder, program, "c++"), "")
