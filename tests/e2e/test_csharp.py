"""The C# client under Mono."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from csharp import BUILD, GENERATED, RUNTIME, SAMPLE, TESTS, Scenarios
from programs import ROOT


def compile_with_mcs(*arguments):
    result = subprocess.run(["mcs", "-warn:4", "-warnaserror", "-debug", *arguments], capture_output=True, text=True)
    if result.returncode != 0:
        raise AssertionError(result.stdout + result.stderr)


class Mono(Scenarios, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """As in Unity, the library is an assembly of its own, and a game's code needs no `unsafe`."""
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.library, cls.program = cls.folder / "Tickflock.Client.dll", cls.folder / "tests.exe"
        compile_with_mcs("-unsafe", "-target:library", f"-out:{cls.library}", *RUNTIME)
        compile_with_mcs(f"-r:{cls.library}", f"-out:{cls.program}", *TESTS)

    def command(self, arguments, with_arena):
        native = BUILD / ("examples/arena/arena_native_client" if with_arena else "lib")
        return ["mono", "--debug", self.program, *arguments], {"LD_LIBRARY_PATH": str(native)}

    def test_a_reload_of_the_domain_frees_what_was_not_disposed(self):
        self.play("Domains.AReloadFreesWhatWasNotDisposed")

    def test_the_code_for_unity_compiles_against_its_declarations(self):
        sources = [*RUNTIME, *SAMPLE.glob("*.cs"), GENERATED[0], ROOT / "tests/csharp/unity/UnityEngine.cs"]
        for symbols in ("ENABLE_LEGACY_INPUT_MANAGER", "ENABLE_IL2CPP"):
            compile_with_mcs("-unsafe", "-target:library", f"-define:{symbols}", f"-out:{self.folder}/u.dll", *sources)

    def test_the_library_has_nothing_that_il2cpp_lacks(self):
        code = "".join(path.read_text() for path in RUNTIME)
        self.assertNotRegex(code, r"System\.Reflection|Linq\.Expressions|\bdynamic\b|MakeGeneric|Activator|GetType\(")
        self.assertEqual(re.findall(r"GetFunctionPointerForDelegate\((\w+)\)", code), ["OnNativeEvent"])
        self.assertRegex(code, r"OnNativeEvent = Dispatch;(?s:.*)MonoPInvokeCallback.*\n#endif\n *static void Dispatch")
