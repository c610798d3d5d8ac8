"""The Acquisitions page: titles on offer, recommended purchases for a budget, and unmet demand."""

from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QWidget

from daypart.core.library.acquisitions.candidates import (
    CandidateAssessment,
    PurchaseRecommendation,
    recommend_purchases,
)
from daypart.core.library.acquisitions.reach_optimiser import PurchaseSelection
from daypart.core.project.catalogue_edits import edit_titles
from daypart.core.schedule.edits.clipboard import format_tsv
from daypart.core.services import library_analysis
from daypart.core.text import format_count, format_integer
from daypart.ui.library.placement_dialog import PlaceTitleButton
from daypart.ui.library.popularity_drivers import PopularityDriversPanel
from daypart.ui.library.unmet_demand import UnmetDemandPanel
from daypart.ui.queries.background_query import LIBRARY_TOPICS, BackgroundQuery
from daypart.ui.queries.query_stack import QueryStack
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_button, create_label, create_spin_box
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox, set_content_widget
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn

_NO_CANDIDATES_MESSAGE = (
    "Import a list of titles on offer, with any of genre, year, cast, director, country, "
    "description and cost. Or set a title's Rights to “On offer” in the Catalogue."
)


class AcquisitionsPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.assessment_query = BackgroundQuery(
            app_state, "Projecting the titles on offer", library_analysis.analyse_acquisitions
        )
        self.purchase_query = BackgroundQuery(
            app_state, "Choosing what to buy", recommend_purchases
        )
        self.purchase_query.changed.connect(self._update_table)
        self.budget_input = QDoubleSpinBox(maximum=1e12, decimals=0, singleStep=10_000)
        self.budget_input.setSpecialValueText("No limit")
        self.budget_input.setGroupSeparatorShown(True)
        self.budget_input.setKeyboardTracking(False)
        self.budget_input.valueChanged.connect(self._request_purchases)
        self.max_titles_input = create_spin_box(1, 500, 10, " titles", self._request_purchases)
        self.place_button = PlaceTitleButton(app_state)
        self.buy_button = create_button("Mark as &Bought", self._mark_bought)
        self.summary_label = create_label(bold=True, wrap=True)
        self.method_label = create_label(muted=True, wrap=True)
        self.table = SingleSelectionTable(
            "Titles on offer", lambda candidate: candidate.title.name, self._update_selection
        )
        self.drivers_panel = PopularityDriversPanel()
        self.unmet_demand_panel = UnmetDemandPanel(app_state)
        self.unmet_demand_panel.candidate_selected.connect(self.table.select_key)
        self.copy_button = create_button("&Copy List", self._copy_list)
        import_button = create_button("Import More…", lambda: self.query_stack.open_import_dialog())
        controls = create_hbox(
            "B&udget",
            self.budget_input,
            "&At most",
            self.max_titles_input,
            None,
            self.place_button,
            self.buy_button,
            self.copy_button,
            import_button,
        )
        candidates_panel = create_vbox(
            controls, self.summary_label, self.table, self.method_label, stretch=self.table
        )
        self.query_stack: QueryStack = QueryStack(
            app_state,
            self.assessment_query,
            create_splitter({candidates_panel: 2, self.drivers_panel: 1}),
            self._request_assessment,
            "Acquisitions needs more data",
            topics=LIBRARY_TOPICS | {Topic.CHANNEL},
            on_offer=True,
        )
        self.query_stack.ready.connect(self._request_purchases)
        set_content_widget(
            self, create_splitter({self.query_stack: 5, self.unmet_demand_panel: 2}, vertical=True)
        )
        app_state.subscribe(self, {Topic.THEME}, self._update_selection)

    def _request_assessment(self) -> None:
        project = self._app_state.project
        if any(title.source == "candidate" for title in project.catalogue.values()):
            source_key = library_analysis.get_source_key(project, "viewing", "history")
            self.assessment_query.request_result(
                (project.catalogue, project.channel, source_key), project
            )
        else:
            self.assessment_query.set_missing_data(_NO_CANDIDATES_MESSAGE)

    def _request_purchases(self) -> None:
        if self.assessment_query.result:
            inputs = (
                self.assessment_query.result.assessment,
                self.budget_input.value() or None,
                self.max_titles_input.value(),
            )
            self.purchase_query.request_result(inputs, *inputs)
            self._update_table()

    def _update_table(self) -> None:
        if not self.assessment_query.result:
            return
        assessment: CandidateAssessment = self.assessment_query.result.assessment
        measure = self.assessment_query.result.measure
        recommendation: PurchaseRecommendation | None = self.purchase_query.result
        format_value = (
            self._app_state.project.channel.format_rating if measure == "rating" else format_integer
        )
        selection = recommendation.optimised if recommendation else PurchaseSelection((), (), 0)
        purchases = [assessment.candidates[row] for row in selection.rows]
        rank_by_title = {candidate.title.name: rank for rank, candidate in enumerate(purchases, 1)}
        reach_by_title = dict(zip(rank_by_title, selection.marginal_reach, strict=True))

        self.table.set_rows(
            [
                *purchases,
                *(
                    candidate
                    for candidate in assessment.candidates
                    if candidate.title.name not in rank_by_title
                ),
            ],
            [
                TableColumn("Buy", lambda candidate: rank_by_title.get(candidate.title.name)),
                TableColumn("Title", lambda candidate: candidate.title.name, stretch=True),
                TableColumn("Genre", lambda candidate: candidate.title.genre),
                TableColumn(
                    f"Projected {measure}", lambda candidate: candidate.popularity, format_value
                ),
                TableColumn("Low", lambda candidate: candidate.low, format_value),
                TableColumn("High", lambda candidate: candidate.high, format_value),
                TableColumn("Price", lambda candidate: candidate.price, format_integer),
                TableColumn(
                    "Adds reach",
                    lambda candidate: reach_by_title.get(candidate.title.name),
                    "{:+.1%}".format,
                ),
            ],
        )
        self.copy_button.setEnabled(bool(purchases))
        self.summary_label.setText(
            _format_summary(recommendation) if recommendation else "No shopping list yet."
        )
        audience_name = (
            "the viewing log's viewers" if assessment.uses_viewing_log else "a notional audience"
        )
        self.method_label.setText(
            f"Learned from the {measure} of {assessment.training_title_count:,} titles. "
            "On the latest fifth, left out, projection and outcome correlate at "
            f"{assessment.correlation:.2f}"
            f"{', so treat these figures as weak' if assessment.correlation < 0.4 else ''}. "
            "Low to high is an 80% range. "
            f"Reach is the share of {audience_name} projected to watch at least one title."
        )

    def _update_selection(self) -> None:
        candidate = self.table.current_row
        self.place_button.set_title(candidate.title.name if candidate else "")
        self.buy_button.setEnabled(candidate is not None)
        if candidate and self.assessment_query.result:
            self.drivers_panel.show_candidate(candidate, self.assessment_query.result.assessment)

    def _copy_list(self) -> None:
        model = self.table.row_model
        cells = [
            [str(model.data(model.index(row, column))) for column in range(len(model.columns))]
            for row in range(len(model.rows))
            if model.data(model.index(row, 0))
        ]
        headings = [column.heading for column in model.columns]
        QApplication.clipboard().setText(format_tsv([headings, *cells]))
        self._app_state.show_status(
            "Copied the shopping list. Paste it in a spreadsheet or a message."
        )

    def _mark_bought(self) -> None:
        app_state, name = self._app_state, self.table.current_row.title.name
        app_state.apply_edit(
            f"Buy {name}", edit_titles(app_state.project, [name], {"source": "catalogue"})
        )
        app_state.show_status(f"{name} is now licensed, and the planner may place it.")


def _format_summary(recommendation: PurchaseRecommendation) -> str:
    optimised, top_ranked = recommendation.optimised, recommendation.top_ranked
    text = "Nothing on offer fits this budget."
    if optimised.rows:
        price = f" for {format_integer(optimised.price)}" if optimised.price else ""
        text = (
            f"Buy {format_count(len(optimised.rows), 'title')}{price}: a projected reach of "
            f"{optimised.reach:.1%}, against {top_ranked.reach:.1%} from the top of the ranking."
        )
    if recommendation.unpriced_count:
        unpriced_titles = format_count(recommendation.unpriced_count, "title")
        text += f" Left out for want of a price: {unpriced_titles}."
    return text
