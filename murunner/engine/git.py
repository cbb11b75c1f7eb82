"""All that we ask of git. Nothing here writes to the user's repository."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from murunner.errors import UsageError

# With no optional locks, git does not refresh the user's index.
_GIT = ("git", "--no-optional-locks", "-c", "diff.autoRefreshIndex=false")
# Whatever the user's configuration says.
_DIFF = (
    *("--literal-pathspecs", "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--text", "--relative"),
    *("--find-renames", "--unified=0", "--inter-hunk-context=0", "--ignore-cr-at-eol"),
)


def repository_of(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


class Git:
    def __init__(self, folder: Path, purpose: str) -> None:
        """`purpose` completes "... needs git"."""
        self._folder, self._purpose = folder, purpose

    def _run(
        self, *words: str | Path, environment: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                [*_GIT, *words],
                cwd=self._folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        except FileNotFoundError:
            raise UsageError(
                f"{self._purpose} needs git, which was not found. Install it and put it on PATH."
            ) from None

    def _ask(self, *words: str) -> bytes:
        done = self._run(*words)
        if done.returncode > 1:  # 1 is the answer "no".
            raise UsageError(
                f"{self._purpose} needs a git repository, and git fails in {self._folder}:\n"
                + done.stderr.decode(errors="replace").strip()
            )
        return done.stdout

    def _names(self, *words: str) -> list[str]:
        return os.fsdecode(self._ask(*words)).split("\0")[:-1]

    def is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository").strip() == b"true"

    def commit(self, ref: str) -> str:
        """Empty if there is none of that name."""
        words = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return self._run(*words).stdout.decode().strip()

    def head(self) -> str:
        return self._ask("rev-parse", "--verify", "--quiet", "HEAD").decode().strip()

    def merge_base(self, commit: str) -> str:
        return self._run("merge-base", commit, "HEAD").stdout.decode().strip()

    def untracked(self) -> list[str]:
        return self._names("ls-files", "-z", "--others", "--exclude-standard")

    def ignored(self) -> list[str]:
        """A folder that is ignored whole stands for its files."""
        names = self._names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return [name.removesuffix("/") for name in names]

    def ignores_folder(self) -> bool:
        return bool(self._ask("check-ignore", "."))

    def changed_files(self, base: str) -> dict[str, str]:
        """Each with the name that it had, so that moving a file does not change all its lines."""
        options = ("--name-status", "-z", "--find-renames", "--relative", "--ignore-submodules=none")
        words = iter(self._names("diff", *options, base, "--"))
        changed = {}
        for status in words:
            earlier = next(words)
            changed[next(words) if status[0] in "RC" else earlier] = earlier
        return changed

    def diff(self, base: str, *paths: str) -> bytes:
        return self._ask(*_DIFF, base, "--", *paths)

    def clone_history(self, target: Path) -> None:
        """It makes nothing where it fails."""
        self._run("clone", "-qn", "--no-hardlinks", self._folder, target)

    def apply(self, patch: Path, strip: int) -> str | None:
        """To a plain folder. Gives the complaint, if any. git refuses a patch that reaches outside."""
        # The folder may lie in a repository, from whose root git would otherwise take the paths.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment["GIT_CEILING_DIRECTORIES"] = str(self._folder.parent)
        words = ("apply", f"-p{strip}", "--ignore-whitespace", "--whitespace=nowarn", patch)
        done = self._run(*words, environment=environment)
        return done.stderr.decode(errors="replace") if done.returncode else None
