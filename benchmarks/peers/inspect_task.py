"""The same items as a plain Inspect AI task."""

import os

from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import choice
from inspect_ai.solver import multiple_choice


@task
def stand_in():
    dataset = json_dataset(os.environ["ITEMS"], FieldSpec(input="question", target="answer", choices="options"))
    return Task(dataset=dataset, solver=multiple_choice(), scorer=choice())
