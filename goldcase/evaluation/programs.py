"""Finding the program that runs an agent, in the user's own environment."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import orjson

from goldcase.errors import BadInput
from goldcase.evaluation.sandbox.paths import CODE

HOST = Path(__file__).with_name("host")
# The current folder leaves the path first, since this runs outside the sandbox.
_WHERE = (
    "import sys; sys.path[:] = filter(None, sys.path); import json, site; "
    "print(json.dumps([sys.prefix, sys.base_prefix, site.getuserbase(), *sys.path]))"
)
_PROJECT_FILES = ("pyproject.toml", "package.json", "requirements.txt", "setup.py", ".git")


@dataclass
class Program:
    command: list[str]
    projects: list[Path] = field(default_factory=list)
    """The folders of the user's own code."""
    installed: list[Path] = field(default_factory=list)
    """Those of its interpreter and libraries."""
    environment: dict[str, str] = field(default_factory=dict)

    def find_libraries(self) -> None:
        """Ask Python where it imports from. A command that names no interpreter may still start the one on PATH."""
        named = (word for word in (*self.command, "python3") if re.fullmatch(r"python[\d.]*", Path(word).name))
        try:
            said = subprocess.run([next(named), "-c", _WHERE], capture_output=True, check=True, timeout=60).stdout
            prefix, base, user_base, *paths = orjson.loads(said.splitlines()[-1])
        except (OSError, subprocess.SubprocessError, orjson.JSONDecodeError, IndexError):
            return  # if it matters, starting the agent says so
        self.environment["PYTHONUSERBASE"] = user_base
        libraries = [Path(root, name) for root in (prefix, base) for name in ("bin", "lib", "lib64", "ssl", "share")]
        self.installed += [*libraries, Path(prefix, "pyvenv.cfg")]
        for path in map(Path, filter(None, paths)):
            is_library = path.name.endswith("-packages") or any(map(path.is_relative_to, libraries))
            (self.installed if is_library else self.projects).append(path)
            self.projects += _editable_in(path)


def for_function(target: str, python: str | None) -> Program:
    module = target.rpartition(":")[0]
    folder = Path(module).resolve().parent if module.endswith(".py") else Path.cwd()
    chosen = python or (sys.executable if module.startswith("goldcase.") else _users_python(folder))
    if not (found := _python_in(Path(chosen)) or shutil.which(chosen)):
        raise BadInput(f"--python: {chosen} is neither a Python interpreter nor a virtual environment.")
    return Program([str(Path(found).absolute()), str(HOST), target], [_project_of(folder)], [HOST])


def for_command(line: str) -> Program:
    try:
        command = shlex.split(line)
    except ValueError as error:
        raise BadInput(f"The agent's command cannot be started: {error}") from None
    if not command:
        raise BadInput("--command is empty.")
    # A data file among the arguments opens no folder.
    scripts = [command[0], *(word for word in command[1:] if Path(word).suffix in CODE)]
    named = [Path(word).resolve() for word in scripts if os.path.lexists(word)]
    return Program(command, [_project_of(file.parent) for file in named if file.parent.name != "bin"])


def _users_python(folder: Path) -> str:
    """The active virtual environment, or the project's, or conda's, or else goldcase's own."""
    nearby = [parent for start in (folder, Path.cwd()) for parent in _up_to_project(start)]
    active, conda = os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX")
    places = [Path(active)] if active and Path(active) != Path(sys.prefix) else []
    places += [parent / name for parent in nearby for name in (".venv", "venv")]
    places += [Path(conda)] if conda and not active and os.environ.get("CONDA_DEFAULT_ENV") != "base" else []
    return next(filter(None, map(_python_in, places)), sys.executable)


def _python_in(environment: Path) -> str | None:
    names = ("bin/python", "Scripts/python.exe", "python.exe")
    return next((str(environment / name) for name in names if (environment / name).is_file()), None)


def _up_to_project(folder: Path) -> list[Path]:
    project = _project_of(folder)
    return [one for one in (folder, *folder.parents) if one.is_relative_to(project)]


def _project_of(folder: Path) -> Path:
    inside_home = (one for one in (folder, *folder.parents) if not Path.home().is_relative_to(one))
    return next((one for one in inside_home if any((one / name).exists() for name in _PROJECT_FILES)), folder)


def _editable_in(packages: Path) -> list[Path]:
    """Projects installed with `pip install -e`, which need not be on `sys.path`."""
    found = []
    for file in packages.glob("*.dist-info/direct_url.json"):
        with suppress(OSError, orjson.JSONDecodeError, KeyError):
            if (about := orjson.loads(file.read_bytes()))["dir_info"]["editable"]:
                found.append(Path(url2pathname(urlsplit(about["url"]).path)))
    return found
