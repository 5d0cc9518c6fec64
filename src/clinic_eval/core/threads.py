"""Blocking work beside an event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_Result = TypeVar("_Result")


def in_background(work: Callable[[], _Result]) -> "Future[_Result]":
    """On a daemon thread, since work that hangs in a pool's thread keeps the process from ever exiting."""
    future: Future[_Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


async def off_the_loop(work: Callable[[], _Result]) -> _Result:
    return await asyncio.wrap_future(in_background(work))
