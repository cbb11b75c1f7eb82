"""Keeping environment values and credentials out of what we store and show."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import filterfalse

from murunner.errors import MurunnerError

SECRET_NAME = re.compile(r"(?i)secret|token|pass|pwd|key|credential|auth")
# Values of these say where things are, and a stack trace without them would be unreadable.
HARMLESS = re.compile(r"PATH|(OLD)?PWD|(\w+_)?HOME|USER|LOGNAME|SHELL|TERM|LANG|LC_\w+|TMPDIR|_")
# How the name of a setting ends. Among so many, `projectKey` and `author` must not count.
SETTING = r"(?i)(?:pass(?:word|wd|phrase)|(?:\b|_|store|key)pass|pwd|secret|token|credentials?"
SETTING += r"|(?:api|access|secret|private)[._-]?key)"
ASSIGNED = re.compile(SETTING + r"""=(?:"([^"]*)"|'([^']*)'|([^\s&;<]+))""")
ELEMENT = re.compile(SETTING + r">([^<]*)<")
TELLING = 12  # So many characters give a secret away.


def secret_settings(text: str) -> list[str]:
    """The values of those that sound secret: in options, in the query of a URL, or in XML."""
    values = ["".join(forms) for forms in ASSIGNED.findall(text)]
    values += [re.split("[,\"']", value)[0] for value in values]  # It may end there, or not.
    values += map(str.strip, ELEMENT.findall(text))
    return [value for value in values if len(value) >= 4 and value.lower() not in ("true", "false", "none")]


def _is_path(value: str) -> bool:
    """It says where a secret is, at most, and it is a part of other paths."""
    return os.path.isabs(value) and os.path.exists(value)


def redactor(credentials: Iterable[str] = ()) -> Callable[[str], str]:
    """Short values, such as "true", are hidden only under a name that sounds secret."""
    hidden = dict.fromkeys(filter(None, credentials), "[hidden]")
    for name, value in os.environ.items():
        hidden |= dict.fromkeys(secret_settings(value), "[hidden]")
        if len(value) >= (4 if SECRET_NAME.search(name) else 8) and not HARMLESS.fullmatch(name):
            hidden[value] = f"[${name}]"
            if SECRET_NAME.search(name):  # A key of several lines may be printed indented, or in part.
                hidden |= {
                    line: f"[${name}]" for line in map(str.strip, value.splitlines()) if len(line) >= 8
                }
    longest_first = sorted(filterfalse(_is_path, hidden), key=len, reverse=True)

    def pattern(value: str) -> str:
        """A long secret may have been cut short with the line that it was in."""
        cut = len(value) > TELLING and (hidden[value] == "[hidden]" or SECRET_NAME.search(hidden[value]))
        return re.escape(value) + (rf"|{re.escape(value[:TELLING])}\S*" if cut else "")

    def redact(text: str) -> str:
        # In one pass, since a secret may be a part of what stands in for another.
        present = [value for value in longest_first if value[:TELLING] in text]
        if not present:
            return text
        return re.sub(
            "|".join(f"({pattern(value)})" for value in present),
            lambda found: hidden[present[(found.lastindex or 1) - 1]],
            text,
        )

    return redact


@contextmanager
def discreetly(redact: Callable[[str], str]) -> Iterator[None]:
    """For work whose errors quote what the user's build or tests printed."""
    try:
        yield
    except MurunnerError as error:
        raise type(error)(redact(str(error))) from None
