"""Any Python function as the model, so that a whole assistant can be tested and not only the model inside it."""

import asyncio
import importlib.util
import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.replies import Reply
from clinic_eval.core.threads import off_the_loop
from clinic_eval.models.base import Backend, Request
from clinic_eval.models.settings import Limits, Model


class FunctionBackend(Backend):
    def __init__(self, model: Model, limits: Limits) -> None:
        super().__init__(model, limits)
        self.parallel = limits.concurrency

    @property
    def hosts(self) -> list[str]:
        return [f"whatever {self.model.label} contacts"]

    def check(self) -> None:
        self.function = self.model.spec if callable(self.model.spec) else _load(self.model.name)

    async def complete(self, batch: Sequence[Request]) -> list[Reply]:
        (request,) = batch
        try:
            if inspect.iscoroutinefunction(self.function):
                text = await self.function(request.messages)
            else:
                text = await off_the_loop(lambda: self._call(request))
            if inspect.isawaitable(text):
                text = await text
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            return [Reply.failure(f"{type(error).__name__}: {error}")]
        if not isinstance(text, str):
            return [Reply.failure(f"The function returned {type(text).__name__}. Make it return the reply's text.")]
        return [Reply.received(text)]

    def _call(self, request: Request) -> object:
        try:
            return self.function(request.messages)
        except (SystemExit, StopIteration) as error:
            # Neither can be carried by an asyncio future.
            raise RuntimeError(f"the function raised {error!r}") from None


def _load(name: str) -> Callable[..., Any]:
    file, _, attribute = name.rpartition(":")
    path = Path(file).expanduser().resolve()
    spec = importlib.util.spec_from_file_location(f"clinic_model_{path.stem}", path) if path.is_file() else None
    if not spec or not spec.loader:
        raise ClinicError(f"There is no Python file at {file or name!r}. Write python/FILE.py:FUNCTION.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # As when the file is run as a script, it can import its neighbours.
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise ClinicError(f"Importing {file} raised {error!r}. Mend it so that 'python {file}' runs.") from None
    function: Callable[..., Any] | None = getattr(module, attribute, None)
    if not callable(function):
        raise ClinicError(f"{file} has no function {attribute!r}. Name one that takes messages and returns text.")
    return function
