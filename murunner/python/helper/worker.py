"""The worker's life: read the plan, set up imports, and hand over to the test framework."""

from __future__ import annotations

import importlib.util
import os
import sys
import traceback

from . import children
from .channel import Channel, leave
from .imports import Redirect, repoint_path
from .session import Session


def main() -> None:
    channels = [Channel(int(word)) for word in sys.argv[1:]]
    plan = channels[0].receive()
    del sys.argv[1:]
    is_installed = children.is_installed(plan["tops"], plan["root"])
    repoint_path(plan["original"], plan["root"])
    sys.meta_path.insert(0, Redirect(plan["packages"]))
    if plan["mode"] == "facts":
        from .facts import collect

        channels[0].send("facts", facts=collect(plan["modules"]))
        leave()
    session = Session(plan, channels)
    if is_installed:
        children.keep_path(plan["roots"], session.isolated)
    try:
        session.begin()
        if importlib.util.find_spec("pytest"):
            from . import with_pytest

            with_pytest.run(session)
        else:
            from . import with_unittest

            with_unittest.run(session)
    except SystemExit as ending:
        os._exit(ending.code if isinstance(ending.code, int) else 1)
    except BaseException as error:
        traceback.print_exc()
        session.failed("", error)
    leave(1)
