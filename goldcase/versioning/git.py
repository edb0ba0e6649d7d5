"""The git operations that goldcase needs. Commits are made beside the index, so staged work is never touched."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from goldcase.errors import BadInput, CheckFailed, GoldcaseError

_LOCKING = {"add", "checkout", "commit", "fetch", "merge", "push", "reset", "tag", "update-index", "update-ref"}


_ONLY_READING = {"cat-file", "config", "for-each-ref", "log", "ls-tree", "remote", "rev-parse", "symbolic-ref"}
_CONFLICT = re.compile(rb"(?ms)^<{7}.*?\n(.*?)^(?:\|{7}.*?^)?={7}\r?\n(.*?)^>{7}.*?\n")

_Done = subprocess.CompletedProcess[bytes]
_answers: ContextVar[dict[object, tuple[float, _Done]] | None] = ContextVar("answers", default=None)


@contextmanager
def remembering_answers() -> Iterator[None]:
    """For a second, or until git is told to do anything. This halves the calls of a push or a release."""
    token = _answers.set({})
    try:
        yield
    finally:
        _answers.reset(token)


def sides(content: bytes) -> list[bytes]:
    """Ours and theirs, for a file with the marks of a merge conflict in it, and otherwise just the file."""
    return [_CONFLICT.sub(side, content) for side in (rb"\1", rb"\2")] if b"\n<<<<<<<" in b"\n" + content else [content]


class Git:
    """Paths are relative to `folder`, which may lie below the top of the repository."""

    def __init__(self, folder: Path, marker: Path | None = None) -> None:
        """The file `marker` exists while a git of ours may hold a lock, and so tells our locks from other people's."""
        self.folder, self.marker = folder, marker

    def run(self, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> str:
        done = self.attempt(*arguments, stdin=stdin, env=env)
        if done.returncode:
            raise GoldcaseError(f"`git {arguments[0]}` failed: {done.stderr.decode(errors='replace').strip()[-600:]}")
        return done.stdout.decode(errors="surrogateescape").strip()

    def attempt(self, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> _Done:
        answers, question = _answers.get(), (self.folder, arguments, stdin)
        if answers is not None and arguments[0] in _ONLY_READING:
            if question not in answers or time.monotonic() > answers[question][0]:
                answers[question] = time.monotonic() + 1, self._call(arguments, stdin, env)
            return answers[question][1]
        if answers:
            answers.clear()
        return self._call(arguments, stdin, env)

    def _call(self, arguments: Sequence[str], stdin: bytes, env: dict[str, str] | None) -> _Done:
        environment = {
            **os.environ,
            "GIT_TERMINAL_PROMPT": str(int(os.isatty(0))),
            "LC_ALL": "C",
            "GIT_OPTIONAL_LOCKS": "0",
            **(env or {}),
        }
        marker = self.marker if _LOCKING.intersection(arguments[:2]) else None
        if marker:
            marker.touch()
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=self.folder, input=stdin, capture_output=True, env=environment
            )
        except FileNotFoundError:
            raise BadInput("goldcase needs git, and there is none on the PATH. Install it.") from None
        if marker and done.returncode >= 0:
            marker.unlink(missing_ok=True)
        return done

    def ask(self, *arguments: str) -> str | None:
        """The answer, or None where git says no."""
        done = self.attempt(*arguments)
        return None if done.returncode else done.stdout.decode(errors="surrogateescape").strip()

    @cached_property
    def top(self) -> Path | None:
        found = self.ask("rev-parse", "--show-toplevel")
        return Path(found) if found else None

    def path_of(self, name: str) -> Path:
        return self.folder / self.run("rev-parse", "--git-path", name)

    def commit_at(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def branch(self) -> str | None:
        return self.ask("symbolic-ref", "--quiet", "HEAD")

    def refs(self, *patterns: str) -> list[str]:
        return self.run("for-each-ref", "--format=%(refname)", *patterns).splitlines()

    def commits_of(self, folder: str) -> dict[str, str]:
        """The commit of each ref under `folder`, by the rest of its name."""
        lines = self.run("for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", folder).splitlines()
        return {name.removeprefix(f"{folder}/"): objects[-1] for name, *objects in map(str.split, lines)}

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def paths(self, command: str, *arguments: str) -> list[str]:
        return [name for name in (self.ask(command, "-z", *arguments) or "").split("\0") if name]

    def untracked(self) -> list[str]:
        return self.paths("ls-files", "--others", "--exclude-standard")

    def versions_of(self, path: str, revisions: str) -> set[bytes]:
        commits = (self.ask("log", revisions, "--format=%H", "--", path) or "").split()
        return set(filter(None, self.read_many([(commit, path) for commit in commits])))

    def remote(self) -> str | None:
        names, own = self.run("remote").split(), self._of_branch("remote")
        return next((name for name in (own, "origin", *names) if name in names), None)

    def remote_addresses(self) -> list[str]:
        return [line.partition("\t")[2].rpartition(" (")[0] for line in (self.ask("remote", "-v") or "").splitlines()]

    def their_branch(self) -> str:
        return (self._of_branch("merge") or self.branch() or "").removeprefix("refs/heads/")

    def _of_branch(self, setting: str) -> str | None:
        return self.ask("config", f"branch.{(self.branch() or '').removeprefix('refs/heads/')}.{setting}")

    def has_pushed(self) -> bool:
        """Whether a version is on a git remote, as far as this clone knows."""
        return bool(self.ask("log", "-1", "--format=%h", "--remotes", "--", "sets"))

    def fetch_whole_history(self) -> None:
        """A shallow clone knows neither the old versions nor which version names are taken."""
        if self.ask("rev-parse", "--is-shallow-repository") != "true":
            return
        if self.attempt("fetch", "--unshallow", "--tags", self.remote() or "origin").returncode:
            raise CheckFailed(
                "This clone is shallow, and erasure needs every version. Run `git fetch --unshallow --tags` first."
            )

    def read(self, revision: str, path: str) -> bytes | None:
        return self.read_many([(revision, path)])[0]

    def read_many(self, files: Sequence[tuple[str, str]]) -> list[bytes | None]:
        if not files:
            return []
        request = "".join(f"{revision}:./{path}\n" for revision, path in files).encode()
        output, position = self.attempt("cat-file", "--batch", stdin=request).stdout, 0
        contents: list[bytes | None] = []
        for _ in files:
            end = output.find(b"\n", position)
            header, position = output[position : max(end, position)].split(), end + 1
            if len(header) == 3 and header[2].isdigit():
                contents.append(output[position : position + int(header[2])])
                position += int(header[2]) + 1
            else:
                contents.append(None)
        return contents

    def files_at(self, revision: str, *paths: str) -> list[str]:
        return self.paths("ls-tree", "-r", "--name-only", revision, "--", *paths)

    def ever_held(self, text: str, path: str) -> bool:
        """Whether any commit of any branch has the text in a file under the path."""
        return bool(self.ask("log", "--all", "-1", "--format=%h", f"-S{text}", "--", path))

    def order_of_arrival(self, folder: str) -> dict[str, int]:
        """For each file ever committed in the folder, a number that is higher the later it came."""
        options = ("--reverse", "--date-order", "--no-renames", "--diff-filter=A", "--format=%x00", "--name-only")
        order: dict[str, int] = {}
        for number, paths in enumerate((self.ask("log", *options, "--", folder) or "").split("\0")):
            for path in paths.split():
                order.setdefault(path, number)
        return order

    def commit(self, paths: Iterable[str], message: str) -> None:
        """Commit these files as they are on disk, if they differ from HEAD. Safe to repeat after a crash."""
        listed = "".join(f"{path}\0" for path in paths).encode(errors="surrogateescape")
        parent = self.commit_at("HEAD")
        with tempfile.TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
            self.run("read-tree", parent or "--empty", env=index)
            self.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=listed, env=index)
            tree = self.run("write-tree", env=index)
        if not parent or tree != self.run("rev-parse", f"{parent}^{{tree}}"):
            signing = ["-S"] if self.ask("config", "--bool", "commit.gpgsign") == "true" else []
            made = self.run(
                "commit-tree", tree, *(["-p", parent] if parent else []), *signing, "-m", message, env=self.identity
            )
            self.run("update-ref", "-m", "goldcase", "HEAD", made, parent or "", env=self.identity)
        self.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=listed)

    def tag(self, name: str, message: str) -> None:
        self.run("tag", "--annotate", "-m", message, name, env=self.identity)

    @cached_property
    def identity(self) -> dict[str, str]:
        """A stand-in author for a machine that has no git identity, such as a CI runner."""
        if self.ask("var", "GIT_COMMITTER_IDENT") and self.ask("var", "GIT_AUTHOR_IDENT"):
            return {}
        return {
            f"GIT_{who}_{what}": value
            for who in ("AUTHOR", "COMMITTER")
            for what, value in (("NAME", "goldcase"), ("EMAIL", "goldcase@localhost"))
        }

    def clear_locks(self, since: float) -> None:
        """Remove the locks that a killed git of ours left: those made soon after it started, at `since`."""
        folders = {self.folder / one for one in self.run("rev-parse", "--git-dir", "--git-common-dir").splitlines()}
        deadline = time.monotonic() + 2  # it may have outlived the command, and be about to finish
        for lock in [lock for folder in folders for lock in (*folder.glob("*.lock"), *folder.glob("refs/**/*.lock"))]:
            # A fetch takes its locks last. An index lock that came much later is someone's open commit.
            latest = since + (60 if lock.name == "index.lock" else 3600)
            with suppress(FileNotFoundError):
                while since - 1 <= lock.stat().st_mtime <= latest:
                    if time.monotonic() > deadline:
                        lock.unlink()
                    time.sleep(0.05)

    def exclude(self, path: Path) -> None:
        """Ignore a path in this clone, without writing its name into any commit."""
        assert self.top
        if self.attempt("check-ignore", "--quiet", "--no-index", str(path)).returncode:
            pattern = "".join(
                f"\\{letter}" if letter in "[]*?!#\\ " else letter for letter in path.relative_to(self.top).as_posix()
            )
            exclusions = self.path_of("info/exclude")
            exclusions.parent.mkdir(exist_ok=True)
            with exclusions.open("a", encoding="utf-8") as file:
                file.write(f"\n/{pattern}\n")
