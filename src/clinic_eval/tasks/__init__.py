"""The tasks. Any module here that defines a `Task` with an id adds it."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from clinic_eval.core.errors import unknown
from clinic_eval.tasks.base import Task


@cache
def all_tasks() -> Mapping[str, Task]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    classes = {
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Task) and "id" in vars(member)
    }
    return {task.id: task() for task in sorted(classes, key=lambda task: task.position)}


def find_task(given: str) -> Task:
    task = all_tasks().get(given.strip().lower().replace("_", "-"))
    if task is None:
        raise unknown("task", given, all_tasks())
    return task
