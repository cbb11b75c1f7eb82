from dataclasses import dataclass
from pathlib import Path

import pytest

from murunner.cli.main import execute
from murunner.study import languages


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    def succeeded(self):
        assert self.code == 0, self.err
        return self

    def assert_refused(self, *words, code=2):
        assert self.code == code, self.err
        assert self.err.count("Error: ") >= 1
        assert "Traceback" not in self.err
        assert "fault in murunner" not in self.err
        for word in words:
            assert word in self.err


@pytest.fixture
def study(tmp_path, monkeypatch, capsys):
    """Runs a step in this process, in an empty current folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        languages._language.cache_clear()  # A real command is a new process.
        return Outcome(execute(["study", *map(str, words)]), *capsys.readouterr())

    return run


@pytest.fixture
def folder(study):
    return Path("murunner-study").absolute()
