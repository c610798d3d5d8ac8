"""The season and episode inputs of the Times and Episode dialog."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from daypart.core.project.episode_edits import EpisodeSettings, Numbering
from daypart.core.schedule.edits.airing_edits import MAX_TITLE_LENGTH
from daypart.core.schedule.plan import MAX_EPISODES_PER_SLOT, Airing
from daypart.core.schedule.seasons import MAX_SEASON
from daypart.core.view_models.title_fields import MAX_EPISODES
from daypart.ui.widgets.form_dialog import FormDialog

_NUMBERING_LABELS: dict[Numbering, str] = {
    "automatic": "Next in the series",
    "fixed": "This episode, here only",
    "onward": "This episode, and count on from it",
    "special": "A special, outside the count",
}


class EpisodeInputs:
    def __init__(self, form: FormDialog, airings: Sequence[Airing]) -> None:
        first = airings[0]
        self.initial_settings = initial = EpisodeSettings.from_airing(first)
        can_count_on = bool(first.run) and first.lag is None
        self._numberings = [n for n in _NUMBERING_LABELS if n != "onward" or can_count_on]
        self._is_single = len(airings) == 1 and bool(first.title)
        self._episode_input = form.add_spin_box("&Episode", 0, MAX_EPISODES, initial.episode or 0)
        self._season_input = form.add_spin_box("&Of season", 0, MAX_SEASON, initial.season or 0)
        self._numbering_input = form.add_combo_box(
            "&Numbering", [_NUMBERING_LABELS[numbering] for numbering in self._numberings]
        )
        self._numbering_input.setCurrentIndex(self._numberings.index(initial.numbering))
        self._count_input = form.add_spin_box(
            "Episodes &in the slot", 1, MAX_EPISODES_PER_SLOT, initial.episodes_per_slot
        )
        self._title_input = QLineEdit(initial.episode_title, maxLength=MAX_TITLE_LENGTH)
        form.form_layout.addRow("Episode &title", self._title_input)
        for spin_box in (self._season_input, self._episode_input):
            spin_box.setSpecialValueText("none")
            spin_box.valueChanged.connect(lambda: self._select_fixed_numbering())
        self._numbering_input.currentIndexChanged.connect(lambda: self._update_enabled_state())
        self._numbering_input.setEnabled(self._is_single)
        self._title_input.setEnabled(self._is_single)
        self._count_input.setEnabled(all(a.run or a.episode is not None for a in airings))
        self._update_enabled_state()

    def get_settings(self) -> EpisodeSettings:
        settings = replace(
            self.initial_settings,
            numbering=self._get_numbering(),
            season=self._season_input.value() or None,
            episodes_per_slot=self._count_input.value(),
        )
        if self._episode_input.value() != (settings.episode or 0):
            settings = replace(settings, episode=self._episode_input.value() or None)
        if self._title_input.text() != settings.episode_title[:MAX_TITLE_LENGTH]:
            settings = replace(settings, episode_title=self._title_input.text().strip())
        return settings

    def _get_numbering(self) -> Numbering:
        return self._numberings[self._numbering_input.currentIndex()]

    def _select_fixed_numbering(self) -> None:
        if self._get_numbering() == "automatic":
            self._numbering_input.setCurrentIndex(self._numberings.index("fixed"))

    def _update_enabled_state(self) -> None:
        for spin_box in (self._season_input, self._episode_input):
            spin_box.setEnabled(self._is_single and self._get_numbering() != "special")
