"""The overlay that colours each slot by the rating gain from placing the selected title there."""

from collections.abc import Sequence
from dataclasses import replace

from daypart.core.services.edit_evaluation import PlacementOption
from daypart.ui.grid.block_renderer import BlockAppearance
from daypart.ui.grid.grid_model import GridModel
from daypart.ui.widgets import theme

_RANKED_OPTION_COUNT = 3
"""The number of top placement options that are labelled with their rank."""


class GainOverlay:
    def __init__(self, model: GridModel, options: Sequence[PlacementOption]) -> None:
        self._model, self._max_gain = model, options[0].gain
        self._best_by_position: dict[tuple[int, int], tuple[int, int, float]] = {}
        for rank, option in enumerate(options, 1):
            if location := model.locate_span(option.airing.start, option.airing.end):
                self._best_by_position.setdefault(location[:2], (location[2], rank, option.gain))

    def recolour_block(
        self, appearance: BlockAppearance, column_index: int, minute: int
    ) -> BlockAppearance:
        """Return `appearance` with the gain instead of the rating, or dimmed where the title may
        not start.
        """
        colours = theme.get_current_theme()
        neutral = replace(
            appearance,
            fill_colour=colours.alternate,
            edge_colour=colours.line,
            outline_colour="",
            icons=(),
            rating="",
        )
        if (column_index, minute) not in self._best_by_position:
            return replace(neutral, is_dimmed=True)
        _, rank, gain = self._best_by_position[column_index, minute]
        text = self._model.week_forecast.project.channel.format_rating(gain, signed=True)
        if gain <= 0:
            return replace(neutral, rating=text)
        is_ranked = rank <= _RANKED_OPTION_COUNT
        return replace(
            neutral,
            fill_colour=theme.blend_colours(
                colours.base, colours.good, 0.06 + 0.4 * gain / self._max_gain
            ).name(),
            edge_colour=colours.good,
            outline_colour=colours.good * is_ranked,
            rating=f"#{rank}  " * is_ranked + text,
        )

    def build_gap_blocks(self) -> list[tuple[int, int, int, BlockAppearance]]:
        """Return (column index, start, end, appearance) for each option in empty time, where no
        block exists.
        """
        blank = BlockAppearance("Empty", "", "", "", "", "")
        return [
            (column_index, minute, end, self.recolour_block(blank, column_index, minute))
            for (column_index, minute), (end, _, _) in self._best_by_position.items()
            if self._model.columns[column_index].timetable_column.get_slot_at(minute) is None
        ]
