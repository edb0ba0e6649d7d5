"""The errors that users see. Their messages never hold ticket text."""

import errno
import os
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


class GoldcaseError(Exception):
    exit_code = 1


class CheckFailed(GoldcaseError):
    """The input was understood, and a check on it failed."""


class NetworkFailed(GoldcaseError):
    """A server did not answer, so trying again later may work."""


class BadInput(GoldcaseError):
    """A file, setting or argument cannot be used."""

    exit_code = 2


_BY_ERRNO: dict[int | None, type[GoldcaseError]] = {
    **dict.fromkeys((errno.ENOENT, errno.EACCES, errno.EISDIR), BadInput),
    **dict.fromkeys((errno.ECONNREFUSED, errno.ECONNRESET, errno.ETIMEDOUT, errno.ENETUNREACH), NetworkFailed),
}


def safe(error: BaseException, doing: str) -> GoldcaseError:
    """Restate any error without its message, since libraries quote the values that they choke on."""
    if isinstance(error, GoldcaseError):
        return type(error)(str(error))
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, OSError) and cause.errno in errno.errorcode:
            place = f" ({cause.filename})" if isinstance(cause.filename, str | Path) else ""
            return _BY_ERRNO.get(cause.errno, GoldcaseError)(
                f"{doing} stopped: {cause.strerror}{place}. Fix that and run the command again."
            )
        cause = cause.__cause__
    ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "goldcase" in Path(frame.filename).parts]
    place = f" at {Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else ""
    return GoldcaseError(
        f"{doing} failed with {type(error).__name__}{place}. The details are withheld because they may quote a ticket; "
        "set GOLDCASE_DEBUG=1 to see them on your own terminal."
    )


def without_details(doing: str, work: Callable[[], T], *, may_debug: bool = True) -> T:
    """Let only safe errors out of `work`."""
    try:
        return work()
    except Exception as error:
        if may_debug and os.environ.get("GOLDCASE_DEBUG"):
            raise
        problem = safe(error, doing)
    # Raised out here, the new error does not keep the old one as its context.
    raise problem
