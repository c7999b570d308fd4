"""The docs stay true to the tree."""

import re
import unittest

from programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMPILED = [
    "tests/server/ecs/examples",
    "server/games",
    "examples",
    "tests/e2e",
    "schemas",
    "client-sim/csharp/Samples~",
]


class Docs(unittest.TestCase):
    def test_every_link_leads_to_a_file(self):
        prose = {page: re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S) for page in PAGES}
        links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http|#)([^)#]+)", prose[page])]
        self.assertGreater(len(links), 5)
        self.assertEqual([link for page, link in links if not (page.parent / link).exists()], [])

    def test_every_example_is_part_of_a_file_that_is_compiled(self):
        def squeezed(text):
            return "".join(text.split())

        code = "".join(
            squeezed(path.read_text(errors="ignore"))
            for folder in COMPILED
            for path in (ROOT / folder).rglob("*.*")
            if path.is_file()
        )
        examples = [
            block
            for page in PAGES
            for block in re.findall(r"```(?:c|cs|cpp|cmake|fbs|ts)\n(.*?)```", page.read_text(), re.S)
        ]
        self.assertGreater(len(examples), 1)
        self.assertEqual([example for example in examples if squeezed(example) not in code], [])
