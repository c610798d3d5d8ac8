"""A tab widget that creates each page on first use, to keep start-up short."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget


class LazyTabWidget[Context](QTabWidget):
    def __init__(
        self, context: Context, factories: Mapping[str, Callable[[Context], QWidget]]
    ) -> None:
        """`factories` maps each tab's name to a function that creates its page from `context`."""
        super().__init__()
        self._context, self._factories, self._names = context, factories, list(factories)
        self._pages: dict[str, QWidget] = {}
        self.setDocumentMode(True)
        for name in self._names:
            container = QWidget()
            QVBoxLayout(container).setContentsMargins(0, 0, 0, 0)
            self.addTab(container, name)
        self.currentChanged.connect(lambda index: self.get_page(self._names[index]))

    def get_page(self, name: str) -> QWidget:
        if name not in self._pages:
            page = self._pages[name] = self._factories[name](self._context)
            container = self.widget(self._names.index(name))
            if container and (layout := container.layout()):
                layout.addWidget(page)
                page.show()
        return self._pages[name]

    def show_page(self, name: str) -> QWidget:
        self.setCurrentIndex(self._names.index(name))
        return self.get_page(name)
