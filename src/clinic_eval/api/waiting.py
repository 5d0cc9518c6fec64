"""Long work as a plain call, from a script or a notebook."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from clinic_eval.core.threads import in_background
from clinic_eval.report.progress import TerminalProgress
from clinic_eval.runs.watch import Halt, Progress

T = TypeVar("T")
Work = Callable[[Halt, Progress], Coroutine[Any, Any, T]]


@contextmanager
def finished(work: Work[T], *, progress: bool) -> Iterator[T]:
    """Yields the work's result. After Ctrl-C the work winds down, the block runs, and the interrupt follows it."""
    halt, interrupted = Halt(), False
    with ExitStack() as stack:
        shown = stack.enter_context(TerminalProgress()) if progress else Progress()
        # On a thread of its own, since a notebook's thread already runs a loop. This one is left to hear Ctrl-C.
        future = in_background(lambda: asyncio.run(work(halt, shown)))
        while not future.done():
            try:
                wait([future], timeout=0.2)
            except KeyboardInterrupt:
                halt("It was interrupted.", **({"grace": 0} if interrupted else {}))
                if not interrupted:
                    shown.warn("Stopping once the requests under way have returned. Interrupt again to drop them.")
                interrupted = True
        result = future.result()
        shown.begin("Writing the results")
        yield result
    if interrupted:
        raise KeyboardInterrupt
