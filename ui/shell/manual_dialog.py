"""The Help menu's dialogs: the manual, rendered from the bundled Markdown pages, and the
About box.
"""

from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QTextBrowser,
    QWidget,
)

from daypart import docs
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import show_message

DOCS_DIRECTORY = Path(docs.__file__).parent
PAGES = (
    "first-plan",
    "importing",
    "titles",
    "licences",
    "ratings",
    "grid",
    "aired-weeks",
    "panels",
    "planning",
    "season",
    "exporting",
    "accuracy",
    "knowledge",
    "library",
    "projects",
    "commands",
    "installing",
)
_MAX_IMAGE_WIDTH = 760


class _MarkdownBrowser(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setOpenExternalLinks(True)
        self.document().setDocumentMargin(18)
        self.sourceChanged.connect(self._apply_spacing)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource:
            return super().loadResource(kind, name)
        image = QImage(self.source().resolved(QUrl(name)).toLocalFile())
        pixel_ratio = self.devicePixelRatio()
        width = min(image.width(), round(_MAX_IMAGE_WIDTH * pixel_ratio))
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(pixel_ratio)
        return image

    def _apply_spacing(self) -> None:
        """Add margins to headings and padding to tables, which Qt's Markdown renderer omits."""
        block = self.document().begin().next()
        while block.isValid():
            if (block_format := block.blockFormat()).headingLevel():
                block_format.setTopMargin(20)
                block_format.setBottomMargin(6)
                QTextCursor(block).setBlockFormat(block_format)
            block = block.next()
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                table_format = table.format()
                table_format.setCellPadding(5)
                table_format.setBorderCollapse(True)
                table_format.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                table_format.setBorderBrush(QColor(theme.get_current_theme().line))
                table.setFormat(table_format)


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Daypart Manual")
        self._page_texts = [
            (DOCS_DIRECTORY / f"{page}.md").read_text(encoding="utf-8") for page in PAGES
        ]
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.contents = QListWidget()
        self.contents.setSpacing(2)
        self.contents.setWordWrap(True)
        self.contents.setAccessibleName("Contents")
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._page_texts])
        self.browser = _MarkdownBrowser()
        layout = QGridLayout(self)
        for row, widget in enumerate((self.search, self.contents)):
            widget.setFixedWidth(220)
            layout.addWidget(widget, row, 0)
        layout.addWidget(self.browser, 0, 1, 2, 1)
        self.resize(1080, 680)
        self.contents.currentRowChanged.connect(self._show_page)
        self.search.textChanged.connect(self._filter_pages)
        self.search.returnPressed.connect(lambda: self.browser.find(self.search.text()))
        self.browser.sourceChanged.connect(self._sync_contents)
        self.contents.setCurrentRow(0)

    def _show_page(self, row: int) -> None:
        if self.browser.source().fileName() != f"{PAGES[row]}.md":
            self.browser.setSource(QUrl.fromLocalFile(DOCS_DIRECTORY / f"{PAGES[row]}.md"))
        self.browser.moveCursor(QTextCursor.MoveOperation.Start)
        self.browser.find(self.search.text())

    def _sync_contents(self, source: QUrl) -> None:
        if (page := Path(source.fileName()).stem) in PAGES:
            self.contents.setCurrentRow(PAGES.index(page))

    def _filter_pages(self, query: str) -> None:
        matching_rows = [
            n for n, text in enumerate(self._page_texts) if query.casefold() in text.casefold()
        ]
        for row in range(len(PAGES)):
            self.contents.setRowHidden(row, row not in matching_rows)
        if matching_rows:
            row = self.contents.currentRow()
            self.contents.setCurrentRow(row if row in matching_rows else matching_rows[0])
            self._show_page(self.contents.currentRow())


def show_manual(app_state: AppState, parent: QWidget) -> None:
    manual = parent.findChild(ManualDialog) or ManualDialog(parent)
    manual.show()
    manual.raise_()


def show_about(app_state: AppState, parent: QWidget) -> None:
    show_message(
        parent,
        f"Daypart {version('daypart')}\n\n"
        "Rating projection and week planning for TV schedulers. "
        "It works offline, and sends nothing anywhere.\n\n"
        f"This project is kept in {app_state.workspace.path}",
        QMessageBox.Icon.Information,
    )
