"""Makes up schemas, with names that are awkward in C++ and TypeScript and with tables that hold each other."""

import random

AWKWARD = """linux unix errno EOF NULL BUFSIZ INT_MAX stdin assert defined class default new typeof final import module
    std tickflock Self Visit Extra self visit schema bytes index fields value unique cleanup Entity World Sender Box
    Array Record any number undefined constructor toString size_t time main _x class_ Reflect Members Role Seen
    type""".split()
INTEGERS = {"byte": (-128, 127), "ubyte": (0, 255), "short": (-(2**15), 2**15 - 1), "uint": (0, 2**32 - 1)}
INTEGERS |= {"long": (-(2**63), 2**63 - 1), "ulong": (0, 2**64 - 1)}
REALS = ["0.1", "-0.0", "1e30", "inf", "-inf", "nan", "3"]
ROLES = ["component", "component, replicate", "component, replicate, unique", 'component, replicate: "chosen"']
ROLES += ['component, cleanup: "entity"', "command", "event"]


class RandomSchema:
    """Its namespaces have the seed in them, so that the headers of many can be compiled together."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.seed = seed
        self.game = f"game{seed}" + self.random.choice(["", "", ".class", ".std", ".linux", ".time"])
        self.enums, self.structs, self.tables, self.unions, self.taken = {}, [], [], [], []

    def files(self):
        library = self.definitions(f"lib{self.seed}.{self.name()}", roles=[None] * 3 + ROLES[:2])
        game = self.definitions(self.game, roles=[None] + ROLES)
        head = 'include "tickflock.fbs";\n'
        return {f"lib{self.seed}": head + library, f"g{self.seed}": f'{head}include "lib{self.seed}.fbs";\n{game}'}

    def name(self):
        return self.random.choice(AWKWARD) if self.random.random() < 0.4 else f"n{self.random.randrange(40)}"

    def names(self, least, most, but=()):
        names = dict.fromkeys(self.name() for _ in range(self.random.randint(least, most) + 1))
        return [name for name in names if name not in but][:most] or ["only"][:least]

    def definitions(self, space, roles):
        names = self.names(8, 10)
        kinds = {name: self.random.choice(["enum", "struct", "union", "table", "table", "table"]) for name in names}
        # flatc lets no field have the name of a table or a struct of its namespace.
        self.taken = [name for name in names if kinds[name] in ("table", "struct")]
        self.tables += [f"{space}.{name}" for name in names if kinds[name] == "table"]
        lines = [f"namespace {space};"]
        for kind in ("enum", "struct", "union", "table"):
            for name in (name for name in names if kinds[name] == kind):
                lines += ["/// */ \\", f"{kind} {name} {getattr(self, kind)(f'{space}.{name}', roles)}"]
        return "\n".join(lines)

    def enum(self, name, _roles):
        base, values = self.random.choice(list(INTEGERS)), self.names(1, 4)
        self.enums[name] = values
        is_flags = base[0] == "u" and self.random.random() < 0.4
        last = "" if is_flags or len(values) == 1 else f" = {INTEGERS[base][1]}"
        return f": {base} {'(bit_flags)' * is_flags} {{ {', '.join(values)}{last} }}"

    def struct(self, name, _roles):
        def member():
            kind = self.random.choice(["bool", "float", "double", *INTEGERS, *self.enums, *self.structs])
            return f"[{kind}:{self.random.randint(1, 3)}]" if self.random.random() < 0.2 else kind

        body = " ".join(f"{field}: {member()};" for field in self.names(1, 4, but=self.taken))
        self.structs.append(name)
        return f"{'(force_align: 16)' * (self.random.random() < 0.1)} {{ {body} }}"

    def union(self, name, _roles):
        self.unions.append(name)
        kinds = ["string", *self.structs, *self.tables * 3]
        return "{ " + ", ".join(f"{member}: {self.random.choice(kinds)}" for member in self.names(1, 3)) + " }"

    def table(self, _name, roles):
        role = self.random.choice(roles)
        fields = (f"  {field}: {self.field(role)};\n" for field in self.names(0, 6, but=self.taken))
        return f"{f'({role})' if role else ''} {{\n{''.join(fields)}}}"

    def field(self, role):
        choose = self.random.choice
        integer, other = choose(list(INTEGERS)), choose(["string", *self.structs, *self.tables, *self.unions])
        enum = choose(list(self.enums)) if self.enums else None
        steps = "" if role in ("command", "event") else choose(["", "(steps: 8)", "(angle: 256)"])
        return choose(
            [
                f"{integer} = {choose([*INTEGERS[integer], 'null'])}",
                f"{choose(['float', 'double'])} = {choose([*REALS, 'null'])} {steps}",
                f"bool = {choose(['true', 'null'])}",
                choose(["ulong (entity)", "ulong = 5 (entity)", "ulong = null (entity)", "[ulong] (entity)"]),
                f"{enum} = {choose([*self.enums[enum], 'null'])}" if enum else "int (deprecated)",
                f"[{choose(['bool', 'float', integer, enum or integer])}]",
                f"[{other}] (max_items: {self.random.randint(1, 9)})",
                f"{choose(['string', *self.structs, *self.tables])} (optional)",
                *[other] * 2,
            ]
        )
