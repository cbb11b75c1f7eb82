import os
import time
from contextlib import closing

import pytest

from murunner.java import build_shelf
from murunner.java.build_shelf import BUILDS_KEPT, BuildShelf

MANY = BUILDS_KEPT + 3


@pytest.mark.parametrize(
    ("size", "days", "kept"), [(1, 1, MANY), (70, 1, MANY - 1), (500, 1, BUILDS_KEPT), (1, 15, BUILDS_KEPT)]
)
def test_more_builds_are_kept_while_they_are_small_and_in_use(tmp_path, monkeypatch, size, days, kept):
    monkeypatch.setenv("MURUNNER_CACHE", str(tmp_path))
    monkeypatch.setattr(build_shelf, "BYTES_KEPT", 1000)
    with closing(BuildShelf("first")) as shelf:
        folders = [shelf.open(f"key{number}") for number in range(MANY)]
        for folder in folders:
            (folder / "tree").write_bytes(b"x" * size)
            shelf.keep(folder, b"")
    for number, folder in enumerate(folders):
        os.utime(folder, (0, time.time() - days * 24 * 3600 - number))
    with closing(BuildShelf("second")) as shelf:
        shelf.open("another")
    assert [folder for folder in folders if folder.exists()] == folders[:kept]
