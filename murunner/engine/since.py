"""--since: the mutants on lines that differ from the merge base with a git reference."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path

from murunner.engine.git import Git
from murunner.errors import UsageError
from murunner.model import Edit, Mutant, Source

_HUNK = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_SHALLOW = (
    "This clone is shallow. Fetch the whole history: 'git fetch --unshallow', "
    "or fetch-depth: 0 on GitHub, or GIT_DEPTH: 0 on GitLab."
)


def changed_only(
    mutants: Sequence[Mutant], sources: Mapping[str, Source], root: Path, ref: str
) -> list[Mutant]:
    """Compares the working tree, so uncommitted and untracked files count."""
    git = Git(root, "--since")
    base = _merge_base(git, ref)
    paths = {edit.path for mutant in mutants for edit in mutant.edits if sources[edit.path].content}
    untracked, changed = git.untracked(), git.changed_files(base)
    # Of a submodule, or another repository in this one, git names only the folder.
    nested = tuple(name.rstrip("/") + "/" for name in (*untracked, *changed) if (root / name).is_dir())
    whole = paths.intersection(untracked) | {path for path in paths if path.startswith(nested)}
    spans = {path: [(0, len(sources[path].content) + 1)] for path in whole}
    for path, earlier in changed.items():
        if path in paths and path not in whole:
            spans[path] = _spans(git.diff(base, *{path, earlier}), sources[path].content)
    return [
        mutant for mutant in mutants if any(_touches(edit, spans.get(edit.path, [])) for edit in mutant.edits)
    ]


def _merge_base(git: Git, ref: str) -> str:
    shallow, commit = git.is_shallow(), git.commit(ref)
    if not commit:
        remedy = _SHALLOW if shallow else "Check the spelling, or fetch it first."
        raise UsageError(f"--since: git knows no branch, tag or commit {ref}. {remedy}")
    base = git.merge_base(commit)
    if not base:
        remedy = _SHALLOW if shallow else "Name the branch that this one started from."
        raise UsageError(f"--since: {ref} and HEAD have no commit in common. {remedy}")
    return base


def _spans(diff: bytes, content: bytes) -> list[tuple[int, int]]:
    """The changed lines as ranges of bytes, in order."""
    starts = [0, *(found.end() for found in re.finditer(b"\n", content)), len(content) + 1]
    hunks = ((int(first) - 1, int(count or 1)) for first, count in _HUNK.findall(diff))
    last = len(starts) - 1
    return [(starts[min(first, last)], starts[min(first + count, last)]) for first, count in hunks if count]


def _touches(edit: Edit, spans: Sequence[tuple[int, int]]) -> bool:
    following = bisect_right(spans, edit.start, key=lambda span: span[1])
    return following < len(spans) and spans[following][0] < max(edit.end, edit.start + 1)
