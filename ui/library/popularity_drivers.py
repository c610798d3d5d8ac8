"""A bar chart of each driver's effect on a candidate's predicted popularity."""

import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from daypart.core.library.acquisitions.candidates import AcquisitionCandidate, CandidateAssessment
from daypart.core.text import truncate_text
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_label
from daypart.ui.widgets.layouts import create_vbox, set_content_widget
from daypart.ui.widgets.plot import ThemedPlot


class PopularityDriversPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading = create_label(bold=True, wrap=True)
        self.description_label = create_label(muted=True, wrap=True)
        self.plot = ThemedPlot("What drives its popularity", "Change from a usual title, %")
        self.plot.showGrid(x=True, y=False, alpha=0.15)
        self.plot.invertY(True)
        self.importance_label = create_label(muted=True, wrap=True)
        widgets = self.heading, self.description_label, self.plot, self.importance_label
        set_content_widget(self, create_vbox(*widgets, stretch=self.plot), margin=0)

    def show_candidate(
        self, candidate: AcquisitionCandidate, assessment: CandidateAssessment
    ) -> None:
        colours = theme.get_current_theme()
        drivers = sorted(candidate.drivers.items(), key=lambda item: -item[1])
        changes = [100 * (factor - 1) for _, factor in drivers]
        self.heading.setText(f"What drives {candidate.title.name}")
        self.description_label.setText(truncate_text(candidate.title.description, 160))
        self.plot.clear()
        self.plot.addItem(
            pg.BarGraphItem(
                x0=0,
                x1=changes,
                y=list(range(len(drivers))),
                height=0.65,
                pen=pg.mkPen(None),
                brushes=[colours.good if change > 0 else colours.bad for change in changes],
            )
        )
        ticks = [f"{name} {factor - 1:+z.0%}" for name, factor in drivers]
        self.plot.getAxis("left").setTicks([list(enumerate(ticks))])
        top_drivers = sorted(assessment.importance.items(), key=lambda item: -item[1])[:4]
        shares = ", ".join(f"{name.lower()} {share:.0%}" for name, share in top_drivers)
        self.importance_label.setText(f"What sets the titles on offer apart: {shares}.")
