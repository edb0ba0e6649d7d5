"""The command line: parsing arguments and printing. Each command imports what it needs only when it runs."""

import atexit
import gc
import os
import sys

from goldcase.errors import GoldcaseError, safe


def main() -> None:
    from goldcase.cli.app import app
    from goldcase.cli.options import spread
    from goldcase.parallel import collect_garbage_rarely

    collect_garbage_rarely()
    # polars otherwise hands memory back between one part and the next, and a tenth of the time goes on page faults.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:3000")
    atexit.register(gc.freeze)  # spares a last walk through millions of objects
    try:
        app(spread(sys.argv[1:], ("--tickets", "--training", "--against")), prog_name="goldcase")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if os.environ.get("GOLDCASE_DEBUG") and not isinstance(error, GoldcaseError):
            raise
        problem = safe(error, "The command")
        print(f"goldcase: {problem}", file=sys.stderr)
        sys.exit(problem.exit_code)
