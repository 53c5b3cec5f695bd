"""The command line. It holds no logic: each verb calls the Python function of the same name."""

import os
import sys
from collections.abc import Sequence

import watercast
from watercast.cli.parser import parse


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for bad input, else the result's own, or 0."""
    options = parse(arguments)
    verb, as_csv = options.pop("verb"), options.pop("as_csv", None)
    result = None
    try:
        result = getattr(watercast, verb)(**options)
        from watercast.cli.views import show

        show(verb, result, options.get("out"), as_csv)
        sys.stdout.flush()
    except watercast.InputError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `watercast inspect --csv | head`; the Python docs' remedy
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return getattr(result, "exit_status", 0)
