"""A progress bar for loops that turn out to be long."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from minilearn.core.threads import check_interrupt, in_worker

Item = TypeVar("Item")

QUIET_SECONDS = 2.0


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, with a bar on a terminal or in a notebook once two seconds have passed.

    On a worker thread it draws nothing, and is where the loop stops after Ctrl-C.
    """
    if total is None and isinstance(items, Sized):
        total = len(items)
    started = time.monotonic()
    remaining = iter(items)
    for done, item in enumerate(remaining, start=1):
        check_interrupt()
        yield item
        if time.monotonic() - started > QUIET_SECONDS and _is_watched():
            from tqdm import tqdm  # only long loops pay for the import

            yield from tqdm(remaining, label, total, leave=False, initial=done)
            return


def _is_watched() -> bool:
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    return not in_worker() and (on_terminal or "ipykernel" in sys.modules)
