"""A clock that shows the case's time to the agent's own code, and the real time to the libraries that it uses.

A library that signs a request or checks a certificate needs the real time, and so does one that waits."""

from __future__ import annotations

import ctypes
import datetime
import gc
import os
import sys
import sysconfig
import time
from typing import Any, Callable  # noqa: UP035

real_time = time.time
# These tell the time for whoever calls them.
_CALENDARS = tuple(
    f"{name}."
    for name in "arrow pendulum dateutil dateparser babel humanize pandas jinja2 django.utils.timezone".split()
)
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_offset = 0.0
_own_package = ""


def show(now: str) -> None:
    """From here on, the agent's clock runs from this time."""
    global _offset
    _offset = datetime.datetime.fromisoformat(now.replace("Z", "+00:00")).timestamp() - real_time()


def _offset_for_caller() -> float:
    frame: Any = sys._getframe(1)
    while frame:
        module, file = frame.f_globals.get("__name__") or "", frame.f_code.co_filename
        if module != __name__ and not f"{module}.".startswith(_CALENDARS):
            is_library = f"-packages{os.sep}" in file or file.startswith((_STANDARD_LIBRARY, "<frozen"))
            return _offset if not is_library or module.partition(".")[0] == _own_package else 0
        frame = frame.f_back
    return 0


def _now() -> float:
    return real_time() + _offset_for_caller()


def _of_now(real: Callable[..., Any]) -> Callable[..., Any]:
    return lambda seconds=None: real(_now() if seconds is None else seconds)


class _Function:
    """Unlike a plain function, and like the built-in that it replaces, it binds to no class that holds it."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.__name__ = self.__qualname__ = name
        self._function = function

    def __call__(self, *args: Any) -> Any:
        return self._function(*args)


def install(own_package: str) -> None:
    """Before the agent is imported, so that `from time import time` gets this clock too."""
    global _own_package
    _own_package = own_package
    nanoseconds, strftime, localtime = time.time_ns, time.strftime, time.localtime
    functions: dict[str, Callable[..., Any]] = {
        "time": _now,
        "time_ns": lambda: nanoseconds() + int(_offset_for_caller() * 1e9),
        "strftime": lambda form, moment=None: strftime(form, moment or localtime(_now())),
        **{name: _of_now(getattr(time, name)) for name in ("gmtime", "localtime", "ctime")},
    }
    for name, function in functions.items():
        setattr(time, name, _Function(name, function))

    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(_now(), tz)

    def utcnow(cls: Any) -> Any:
        return cls.fromtimestamp(_now(), datetime.timezone.utc).replace(tzinfo=None)  # noqa: UP017

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(_now())

    # The classes are changed in place, since compiled libraries break on a subclass.
    for kind, method in ((datetime.datetime, now), (datetime.datetime, utcnow), (datetime.date, today)):
        gc.get_referents(vars(kind))[0][method.__name__] = classmethod(method)
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
