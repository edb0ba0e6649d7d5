"""The git operations that goldcase needs. Commits are made beside the index, so staged work is never touched."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from goldcase.errors import BadInput, GoldcaseError


class Git:
    """Paths are relative to `folder`, which may lie below the top of the repository."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> str:
        done = self.attempt(*arguments, stdin=stdin, env=env)
        if done.returncode:
            raise GoldcaseError(f"`git {arguments[0]}` failed: {done.stderr.decode(errors='replace').strip()[-600:]}")
        return done.stdout.decode(errors="surrogateescape").strip()

    def attempt(
        self, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        environment = {**os.environ, "GIT_TERMINAL_PROMPT": str(int(os.isatty(0))), "LC_ALL": "C", **(env or {})}
        try:
            return subprocess.run(
                ["git", *arguments], cwd=self.folder, input=stdin, capture_output=True, env=environment
            )
        except FileNotFoundError:
            raise BadInput("goldcase needs git, and there is none on the PATH. Install it.") from None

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

    def read(self, revision: str, path: str) -> bytes | None:
        return self.read_many([(revision, path)])[0]

    def read_many(self, files: Sequence[tuple[str, str]]) -> list[bytes | None]:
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
        listed = self.ask("ls-tree", "-r", "-z", "--name-only", revision, "--", *paths)
        return [name for name in (listed or "").split("\0") if name]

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

    def clear_locks(self, refs: Iterable[str], since: float) -> None:
        """Remove the lock files that our own git left when it was killed: those made in the minute after `since`."""
        for lock in (self.path_of(f"{name}.lock") for name in ("index", "HEAD", *refs)):
            deadline = time.monotonic() + 2
            while lock.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            if lock.exists() and since - 1 <= lock.stat().st_mtime <= since + 60:
                lock.unlink(missing_ok=True)

    def exclude(self, path: Path) -> None:
        """Ignore a path in this clone, without writing its name into any commit."""
        assert self.top
        if self.attempt("check-ignore", "--quiet", "--no-index", str(path)).returncode:
            pattern = "".join(
                f"\\{letter}" if letter in "[]*?!#\\ " else letter for letter in path.relative_to(self.top).as_posix()
            )
            exclusions = self.path_of("info/exclude")
            exclusions.parent.mkdir(exist_ok=True)
            with exclusions.open("a") as file:
                file.write(f"\n/{pattern}\n")
