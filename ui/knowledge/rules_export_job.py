"""The job that exports the rules. Only the worker process imports the spreadsheet library."""

from datetime import date
from pathlib import Path

from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.project import Project
from daypart.core.services.knowledge_base import build_rule_base


def run_rules_export(
    path: Path,
    project: Project,
    knowledge_base: KnowledgeBase,
    week: date,
    *,
    job: JobContext = SILENT_JOB,
) -> None:
    from daypart.core.exporting.fuzzy_rules_export import export_fuzzy_rules

    export_fuzzy_rules(path, build_rule_base(project, knowledge_base, job=job), project, week)
