"""./dev compat: checks today's build against the release. Arguments go to unittest."""

import sys
import unittest
from pathlib import Path

import release

if not release.in_history():
    print(f"compat: skipped, because this checkout has no git history with the release {release.COMMIT[:7]}")
    sys.exit(0)
release.build()
unittest.main(module=None, argv=["./dev compat", "discover", "-v", "-s", str(Path(__file__).parent), *sys.argv[1:]])
