import re
from pathlib import Path

from evening_channel import create_evening_project
from ui_driver import get_open_dialog, press_keys, type_text

from daypart.ui.shell.manual_dialog import PAGES

ROOT = Path(__file__).resolve().parents[2]


def list_anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_all_doc_links_and_images_resolve():
    broken_links = []
    for page in (*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")):
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in list_anchors(target)):
                broken_links.append(f"{page.name}: {link}")
    assert broken_links == []


def test_manual_renders_every_page_and_finds_search_text(open_window, create_app_state):
    open_window(create_app_state(create_evening_project()))
    press_keys("F1")
    manual = get_open_dialog()
    for row in range(len(PAGES)):
        manual.contents.setCurrentRow(row)
        assert manual.browser.toPlainText().startswith(manual.contents.item(row).text())
    manual.search.setFocus()
    type_text("memory stick")
    assert PAGES[manual.contents.currentRow()] == "installing"
    assert manual.browser.textCursor().selectedText().lower() == "memory stick"
