"""Whatever the generator accepts compiles, and whatever it refuses has a file and a line.

TICKFLOCK_SCHEMA_SEEDS=FIRST-LAST tries other seeds. A failure shows its seed in the names game<seed> and lib<seed>.
"""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from csharp import RUNTIME
from generating import compile_errors, generate
from programs import ROOT
from random_schemas import RandomSchema

FIRST, LAST = map(int, os.environ.get("TICKFLOCK_SCHEMA_SEEDS", "1-40").split("-"))
# The whole engine is instantiated for this many, which takes seconds for each. The others have their types used.
WHOLE_GAMES = 3
PROGRAM = """
#include <tickflock/detail/typed_world.hpp>
#include <tickflock/mirror.hpp>
%s
template <class Types>
void use_types() {
  const auto use = []<class C>() {
    if constexpr (tickflock::detail::Declared<C>) {
      C value;
      tickflock::detail::values_of(value == C() ? value : tickflock::detail::read_record<C>({}));
    }
  };
  Types::Game::for_each_type(use);
  Types::Input::for_each_type(use);
}
template <class Types>
void use_in_a_game(tickflock::Replica replica, typename Types::Game& game) {
  tickflock::detail::define_game<Types>({});
  tickflock::Mirror(replica, game).update({});
}
%s
"""
# Mono lays a struct out, and finds what is wrong with it, only when a method that uses it is compiled.
LOAD_EVERY_TYPE = """
using System.Reflection;
static class LoadEveryType {
  static void Main() {
    var all = BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Static
        | BindingFlags.Public | BindingFlags.NonPublic;
    foreach (var type in typeof(LoadEveryType).Assembly.GetTypes()) {
      if (!type.IsValueType || !typeof(Tickflock.Detail.ITable).IsAssignableFrom(type)) continue;
      foreach (var method in type.GetMethods(all)) method.MethodHandle.GetFunctionPointer();
      System.Console.WriteLine(type);
    }
  }
}
"""


class RandomSchemas(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        results = {
            seed: generate(cls.folder, RandomSchema(seed).files(), f"g{seed}") for seed in range(FIRST, LAST + 1)
        }
        cls.accepted = [seed for seed, result in results.items() if result and result.returncode == 0]
        cls.refusals = [result.stderr for result in results.values() if result and result.returncode != 0]

    def types_of(self, seed):
        text = (self.folder / f"g{seed}.hpp").read_text()
        return text.split("using Types = ")[1].split(";")[0]

    def test_a_good_share_is_accepted_and_the_rest_is_refused_with_a_place(self):
        self.assertGreater(len(self.accepted), (LAST - FIRST) / 3)
        for refusal in self.refusals:
            self.assertRegex(refusal, r"^(g|lib)\d+\.fbs:\d+: error: ")

    def test_the_headers_compile(self):
        includes = "\n".join(f'#include "g{seed}.hpp"' for seed in self.accepted)
        uses = [f"template void use_types<{self.types_of(seed)}>();" for seed in self.accepted]
        for seed in self.accepted[:WHOLE_GAMES]:
            uses.append(f"auto game_{seed} = &use_in_a_game<{self.types_of(seed)}>;")
        for compiler in ("g++", "clang++-19"):
            with self.subTest(compiler):
                self.assertEqual(compile_errors(self.folder, PROGRAM % (includes, "\n".join(uses)), compiler), "")

    def test_the_typescript_compiles(self):
        tsc = ROOT / "client-sim/web/node_modules/.bin/tsc"
        files = [f"g{seed}.d.ts" for seed in self.accepted]
        result = subprocess.run([tsc, "--strict", "--noEmit", *files], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.stdout[:3000], "")

    def test_the_csharp_compiles_and_loads(self):
        (self.folder / "load.cs").write_text(LOAD_EVERY_TYPE)
        files = ["load.cs", *RUNTIME, *(f"g{seed}.cs" for seed in self.accepted)]
        for command in (["mcs", "-unsafe", "-out:load.exe", *files], ["mono", "load.exe"]):
            result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            self.assertEqual((result.returncode, result.stderr[:3000]), (0, ""))
        self.assertGreater(len(result.stdout.splitlines()), len(self.accepted))
