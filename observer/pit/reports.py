"""Finding report files, and reading one of either format."""

import gzip
import os
import re
import zlib
from pathlib import Path

from murunner.errors import UsageError
from murunner.saved import NOT_TEXT
from observer.pit import from_csv, from_xml
from observer.pit.model import CUT_SHORT, BadReport, Mutant

NAMES = ("mutations.xml", "mutations.csv")
HOW_TO_GET_ONE = "Run PIT with -DoutputFormats=XML, which writes target/pit-reports/mutations.xml."
# One run writes both formats. The XML says more, so it wins unless the CSV is this many seconds newer.
SAME_RUN = 10


def find_reports(place: Path) -> list[Path]:
    """The newest comes first. Of those in one `target`, or in folders named by the time, only one counts."""
    if not place.exists():
        raise UsageError(f"The report {place} does not exist. {HOW_TO_GET_ONE}")
    if not place.is_dir():
        return [place]
    found = []
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = [
            name for name in subfolders if name[0] != "." and name not in ("src", "test-classes")
        ]
        found += [Path(folder, name) for name in names if name.lower() in NAMES]
    if not found:
        raise UsageError(f"There is no mutations.xml or mutations.csv under {place}. {HOW_TO_GET_ONE}")
    found.sort(
        key=lambda path: (path.stat().st_mtime + SAME_RUN * (path.suffix == ".xml"), path), reverse=True
    )
    newest: dict[Path, Path] = {}
    for path in found:
        is_dated = re.fullmatch(r"\d{12}", path.parent.name)
        home = path.parent.parent if is_dated else path.parent
        newest.setdefault(home.parent if home.parent.name == "target" else home, path)
    return list(newest.values())


def read_report(path: Path) -> list[Mutant]:
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as stream:
            start = stream.read(200)
            stream.seek(0)
            if "\0" in start[:12]:
                raise BadReport(NOT_TEXT)
            return list(from_xml.read(stream) if start.lstrip().startswith("<") else from_csv.read(stream))
    except BadReport as error:
        raise UsageError(f"The report {path} {error}") from None
    except (EOFError, zlib.error):
        raise UsageError(f"The report {path} {CUT_SHORT}") from None
    except OSError as error:
        raise UsageError(f"Cannot read the report {path}: {error.strerror or error}.") from None
