"""The worker's script. It loads this folder under a name that no project has, and leaves no path to it."""

import importlib.util
import os
import sys

NAME = "_murunner_helper"

if __name__ == "__main__":
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != here]
    spec = importlib.util.spec_from_file_location(NAME, os.path.join(here, "__init__.py"))
    assert spec
    sys.modules[NAME] = importlib.util.module_from_spec(spec)
    importlib.import_module(NAME + (".child" if sys.argv[1] == "child" else ".worker")).main()
