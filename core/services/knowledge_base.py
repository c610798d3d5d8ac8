"""Knowledge-base use cases: titles by genre, rule extraction and holdout validation."""

from dataclasses import dataclass

from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.rules.extraction import extract_rule_base
from daypart.core.fuzzy.rules.rule_base import RuleBase
from daypart.core.fuzzy.tuning.holdout_validation import HoldoutResult, run_holdout_validation
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.project import Project


@dataclass(frozen=True)
class GenreSummary:
    name: str
    titles: tuple[str, ...]
    aliases: tuple[str, ...]
    """The genres that were renamed or merged into it."""
    is_added: bool

    @property
    def can_restore(self) -> bool:
        """Whether it has a rename or merge to undo, or was added and has no titles."""
        return bool(self.aliases) or (self.is_added and not self.titles)

    @property
    def restore_removes(self) -> bool:
        """Whether `restore_genre` would only remove it, with no rename or merge to undo."""
        return self.is_added and not self.aliases


def list_genre_summaries(project: Project, knowledge_base: KnowledgeBase) -> list[GenreSummary]:
    """Return the model's genres with their titles, including genre edits made since tuning."""
    expert_settings = project.expert_settings
    tuned_genres = [expert_settings.resolve_genre(name) for name in knowledge_base.genres]
    titles: dict[str, list[str]] = {
        name: [] for name in (*tuned_genres, *expert_settings.added_genres)
    }
    for title in project.catalogue.values():
        genre = expert_settings.resolve_genre(title.genre)
        if genre not in titles:
            genre = tuned_genres[knowledge_base.genre_mapping.get_index(title.genre, title.name)]
        titles[genre].append(title.name)
    return [
        GenreSummary(
            name,
            tuple(sorted(members, key=str.casefold)),
            tuple(old for old, new in expert_settings.renamed_genres.items() if new == name),
            name in expert_settings.added_genres,
        )
        for name, members in titles.items()
    ]


def build_rule_base(
    project: Project, knowledge_base: KnowledgeBase, *, job: JobContext = SILENT_JOB
) -> RuleBase:
    return extract_rule_base(
        knowledge_base, project.expert_settings, project.dataset.own_history, job=job
    )


def validate_knowledge_base(project: Project, *, job: JobContext = SILENT_JOB) -> HoldoutResult:
    return run_holdout_validation(project.dataset, project.expert_settings, job=job)
