"""`clinic tasks` and `clinic languages`."""

from clinic_eval.cli.options import LanguageFiles


def tasks() -> None:
    """List the tasks."""
    from clinic_eval.report.terminal import plain_table, show
    from clinic_eval.tasks import all_tasks

    table = plain_table("Task", "Dimension", "What it tests", left=3)
    for task in all_tasks().values():
        metric = f"Metric: {task.metric.name} ({task.metric.better} is better)"
        table.add_row(task.id, task.dimension or "", f"{task.summary}\n{metric}")
    show(table)


def languages(language_file: LanguageFiles = None) -> None:
    """List the languages."""
    from clinic_eval.core.languages import known_languages
    from clinic_eval.report.terminal import plain_table, show

    table = plain_table("Code", "Language", "Tier", "Own name", left=4)
    for language in known_languages(language_file or ()).values():
        table.add_row(language.code, language.name, language.tier, language.native_name)
    show(table)
