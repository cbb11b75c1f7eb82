"""Runs a script under Coverage.py in the project's interpreter, which may be as old as Python 3.7.

    measure.py LIBRARY SOURCE OUT SCRIPT ARGUMENT...

LIBRARY is the folder that holds Coverage.py, or empty. OUT gets the report on the file SOURCE.
"""

from __future__ import annotations

import json
import os
import runpy
import sys
import tokenize
import traceback

UNSPOKEN = (tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENCODING)


def last_lines(path: str) -> dict[int, int]:
    """Of each statement, by its first line."""
    ends, first = {}, 0
    with open(path, "rb") as stream:
        for token in tokenize.tokenize(stream.readline):
            if token.type == tokenize.NEWLINE:
                ends[first], first = token.start[0], 0
            elif token.type not in UNSPOKEN:
                first = first or token.start[0]
    return ends


def main() -> None:
    library, source, out = sys.argv[1:4]
    del sys.argv[:4]
    sys.path[0] = library or sys.path[0]
    import coverage

    del sys.path[0]
    # The project's own settings could leave the subject out, or need plugins.
    meter = coverage.Coverage(os.path.join(out, "data"), config_file=False)
    source, leave, owner = os.path.abspath(source), os._exit, os.getpid()
    meter.set_option(
        "run:include", ["*/" + "".join(c if c.isalnum() else "?" for c in os.path.basename(source))]
    )
    meter.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer"])

    def report_and_leave(code: int) -> None:
        try:
            if os.getpid() == owner:
                meter.stop()
                meter.json_report([source], outfile=os.path.join(out, "coverage.json"))
                with open(os.path.join(out, "statements.json"), "w") as stream:
                    json.dump(last_lines(source), stream)
        except Exception:
            traceback.print_exc()
        finally:
            leave(code)

    os._exit = report_and_leave  # type: ignore[assignment]  # The worker always ends by this call.
    meter.start()
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
