import os
import time

from murunner.engine import shelf
from murunner.engine.shelf import Entry


def test_what_is_damaged_or_long_unused_is_gone_and_what_is_read_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("MURUNNER_CACHE", str(tmp_path))
    used, unused, damaged = (Entry("numbers", key, list[int]) for key in ("used", "unused", "damaged"))
    long_ago = time.time() - shelf.SECONDS_KEPT - 60
    for key, entry in {"used": used, "unused": unused}.items():
        entry.write([1])
        os.utime(tmp_path / "numbers" / key, (long_ago, long_ago))
    (tmp_path / "numbers/damaged").write_bytes(b"\xc1")
    assert (used.read(), damaged.read()) == ([1], None)

    shelf._clear.cache_clear()  # The next run is a new process.
    damaged.write([2])
    assert (used.read(), unused.read(), damaged.read()) == ([1], None, [2])
